#include "tools/libinvivo/new_code/variables.h"

#include "capture/collector/function_names.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::new_code {
namespace {

using Kind = Symbol::Kind;

/// The variables that an initialiser may be there for.
Names variablesOf(const Outline &outline, const std::string &function) {
  Names names;
  if (const Symbol *symbol = outline.definition(function))
    for (const std::string &name : symbol->uses)
      if (const Symbol *used = outline.definition(name);
          used && used->kind == Kind::Variable)
        names.insert(name);
  return names;
}

/// Those of `one` that `other` has no equal of.
std::vector<std::string> initialisersOnlyIn(const Outline &one,
                                            const Outline &other) {
  std::set<std::uint64_t> contents;
  for (const std::string &name : other.initialisers)
    contents.insert(other.symbols.at(name).content);
  std::vector<std::string> names = one.initialisers;
  std::erase_if(names, [&](const std::string &name) {
    return contents.contains(one.symbols.at(name).content);
  });
  return names;
}

} // namespace

Binding VariablePlacer::allocate(LoadedFile &file, const std::string &name,
                                 const Symbol &symbol) {
  const std::pair key(file.module, name);
  if (!symbol.isLocal && allocated.contains(key))
    return allocated.at(key);
  // As the compiler pads the others.
  constexpr std::uint64_t granule = 32;
  const std::uint64_t start =
      alignUp(patch.newVariablesSize, std::max(symbol.alignment, granule));
  patch.newVariablesSize = alignUp(start + symbol.size + granule, granule);
  const Address address = newVariablesBase + start;
  const Binding binding = {.linkageName = name,
                           .address = address,
                           .ownAddress = address,
                           .size = symbol.size,
                           .padding =
                               patch.newVariablesSize - start - symbol.size};
  file.renewal.variables.insert(name);
  if (!symbol.isLocal)
    allocated[key] = binding;
  if (symbol.isThreadLocal)
    objections.warnings.insert(
        fmt::format("the thread-local '{}' is new, so all threads share it",
                    demangled(name)));
  return binding;
}

/// The optimiser merges equal constants, and the loader may choose another.
bool VariablePlacer::isShared(const Binding &binding) const {
  for (const LoadedFile &file : snapshot.files)
    for (const Binding &other : file.bindings)
      if (other.address == binding.address &&
          other.linkageName != binding.linkageName)
        return true;
  return false;
}

std::optional<Binding> VariablePlacer::place(LoadedFile &file,
                                             const std::string &name,
                                             const Symbol &symbol,
                                             const Symbol *old,
                                             const Binding *binding) {
  if (!binding || !old) {
    if (!old)
      added.insert(name);
    if (symbol.isLocal && symbol.kind != Kind::Variable)
      return std::nullopt;
    return allocate(file, name, symbol);
  }
  const Mapping *mapping = snapshot.mappingAt(binding->address);
  const bool isReadOnly = mapping && !(mapping->protection & PROT_WRITE);
  const bool fits = symbol.size == old->size &&
                    symbol.isThreadLocal == old->isThreadLocal &&
                    !(isReadOnly && symbol.kind == Kind::Variable);
  if (fits && symbol.content == old->content && symbol.shape == old->shape)
    return *binding;
  const bool isUntouched =
      old->kind == Kind::Constant || isReadOnly ||
      (!old->isThreadLocal &&
       holdsInitialValue(comparison.image, snapshot, *binding, *old));
  if (!isUntouched) {
    if (symbol.shape != old->shape)
      objections.refusals.insert(fmt::format(
          "the variable '{}' has another layout, and the captured state has a "
          "value in it",
          demangled(name)));
    else
      objections.warnings.insert(fmt::format(
          "the variable '{}' has another initial value, but keeps the captured "
          "one",
          demangled(name)));
    return *binding;
  }
  if (fits && !isShared(*binding)) {
    file.renewal.variables.insert(name);
    return *binding;
  }
  const Binding moved = allocate(file, name, symbol);
  // Nothing had a pointer to a variable that the compiler made read-only.
  if (old->kind == Kind::Constant || !isReadOnly)
    relocations.push_back({*binding, moved, old->kind == Kind::Constant});
  return moved;
}

bool VariablePlacer::isHeld(const Binding &old) const {
  const AddressRange place = {old.address, old.address + old.size};
  const auto pointsThere = [&](AddressRange holder) {
    const std::string bytes =
        comparison.image.read(snapshot, {alignUp(holder.begin, sizeof(Address)),
                                         alignUp(holder.end, sizeof(Address))});
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Address))
      if (Address word = 0;
          std::memcpy(&word, &bytes[at], sizeof word), place.contains(word))
        return true;
    return false;
  };
  const Registers &registers = snapshot.registers;
  const auto isThere = [&](Address word) { return place.contains(word); };
  if (std::ranges::any_of(registers.arguments, isThere) ||
      pointsThere(
          {registers.rsp, snapshot.mappingAt(registers.rsp)->range.end}))
    return true;
  for (const HeapBlock &block : snapshot.heapBlocks)
    if (block.state == HeapBlock::State::Live &&
        pointsThere({block.address, block.address + block.size}))
      return true;
  for (const LoadedFile &file : patch.files)
    for (const Binding &binding : file.bindings)
      if (!file.renewal.variables.contains(binding.linkageName) &&
          pointsThere({binding.address, binding.address + binding.size}))
        return true;
  return false;
}

void VariablePlacer::follow(const Relocation &relocation) {
  const std::string &name = relocation.from.linkageName;
  for (LoadedFile &file : patch.files) {
    for (Binding &binding : file.bindings)
      if (binding.address == relocation.from.address &&
          binding.linkageName == name)
        binding = {.linkageName = name, .address = relocation.to.address};
    const FileChange *change = comparison.changeOf(file.source);
    if (const Binding *own = findBinding(file, name);
        change && own && own->address == relocation.to.address)
      for (const auto &[user, symbol] : change->after.symbols)
        if (const Binding *binding = findBinding(file, user);
            symbol.kind == Kind::Constant && symbol.uses.contains(name) &&
            binding)
          file.renewal.variables.insert(user);
  }
}

void VariablePlacer::chooseInitialisers(LoadedFile &file,
                                        const FileChange &change) {
  Names lost;
  for (const std::string &name :
       initialisersOnlyIn(change.before, change.after))
    lost.merge(variablesOf(change.before, name));
  for (const std::string &name :
       initialisersOnlyIn(change.after, change.before)) {
    const Names variables = variablesOf(change.after, name);
    const auto isIn = [&](const Names &names) {
      return std::ranges::any_of(variables, [&](const std::string &variable) {
        return names.contains(variable);
      });
    };
    const bool isOfVariable = name.starts_with("__cxx_");
    const bool hasRun =
        isOfVariable ? isIn(lost) : change.before.symbols.contains(name);
    const std::string subject =
        isOfVariable && !variables.empty()
            ? fmt::format("the initialiser of '{}'",
                          demangled(*variables.begin()))
            : fmt::format("the constructor '{}'", demangled(name));
    if (!hasRun && isIn(added))
      file.renewal.initialisers.push_back(name);
    else if (!isOfVariable && isIn(added))
      objections.refusals.insert(subject +
                                 " sets a new variable, and has already run");
    else
      objections.warnings.insert(
          subject + " has changed, but the captured state is from before");
  }
}

void VariablePlacer::finish() {
  for (const Relocation &relocation : relocations)
    follow(relocation);
  for (const auto &[from, to, isConstant] : relocations) {
    bool isUsed = isHeld(from);
    for (const auto &[source, functions] : stale)
      for (const std::string &function : functions)
        isUsed |= comparison.changeOf(source)
                      ->before.symbols.at(function)
                      .uses.contains(from.linkageName);
    if (isUsed)
      (isConstant ? objections.warnings : objections.refusals)
          .insert(fmt::format("the {} '{}' no longer fits its place, and the "
                              "captured state refers to the old one",
                              isConstant ? "constant" : "variable",
                              demangled(from.linkageName)));
  }
  for (LoadedFile &file : patch.files)
    if (const FileChange *change = comparison.changeOf(file.source))
      chooseInitialisers(file, *change);
  patch.newVariablesSize = alignUp(patch.newVariablesSize, pageSize);
}

} // namespace invivo::new_code
