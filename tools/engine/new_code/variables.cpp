#include "tools/engine/new_code/variables.h"

#include "capture/collector/code/function_names.h"

#include <sys/mman.h>

namespace invivo::new_code {

using Kind = Symbol::Kind;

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
  for (const LoadedFile &file : state.snapshot.files)
    for (const Binding &other : file.bindings)
      if (other.address == binding.address &&
          other.linkageName != binding.linkageName)
        return true;
  return false;
}

void VariablePlacer::objectToKeeping(const std::string &name,
                                     const Symbol &symbol, const Symbol &old) {
  if (symbol.shape != old.shape)
    objections.refusals.insert(fmt::format(
        "the variable '{}' has another layout, and the captured state has a "
        "value in it",
        demangled(name)));
  else
    objections.warnings.insert(
        fmt::format("the variable '{}' has another initial value, but keeps "
                    "the captured one",
                    demangled(isGuard(name) ? "_Z" + name.substr(4) : name)));
}

std::optional<Binding> VariablePlacer::place(LoadedFile &file,
                                             const std::string &name,
                                             const Symbol &symbol,
                                             const Captured &captured) {
  const auto &[oldFile, old, binding] = captured;
  if (!binding || !old) {
    if (!old && symbol.kind == Kind::Variable && !symbol.sourceName.empty() &&
        !isGuard(name))
      newVariable = name;
    if (symbol.isLocal && symbol.kind != Kind::Variable)
      return std::nullopt;
    return allocate(file, name, symbol);
  }
  inherited.insert(binding->address);
  const Mapping *mapping = state.snapshot.mappingAt(binding->address);
  const bool isReadOnly = mapping && !(mapping->protection & PROT_WRITE);
  const bool fits = symbol.size == old->size &&
                    symbol.isThreadLocal == old->isThreadLocal &&
                    !(isReadOnly && symbol.kind == Kind::Variable);
  if (fits && symbol.content == old->content && symbol.shape == old->shape)
    return *binding;
  if (old->kind != Kind::Constant && !isReadOnly &&
      (old->isThreadLocal ||
       !state.hasInitialValue(*oldFile, *binding, *old))) {
    objectToKeeping(name, symbol, *old);
    return *binding;
  }
  if (fits && !isShared(*binding)) {
    file.renewal.variables.insert(name);
    return *binding;
  }
  Binding moved = allocate(file, name, symbol);
  // The compiler only makes a variable read-only if nothing points to it, so
  // such a one needs no relocation.
  if (old->kind == Kind::Constant || !isReadOnly)
    relocations.push_back({*binding, moved, old->kind == Kind::Constant});
  return moved;
}

void VariablePlacer::follow(const Relocation &relocation) {
  const std::string &name = relocation.to.linkageName;
  for (std::size_t i = 0; i < patch.files.size(); ++i) {
    LoadedFile &file = patch.files[i];
    for (Binding &binding : file.bindings)
      if (binding.address == relocation.from.address &&
          binding.linkageName == name)
        binding = {.linkageName = name, .address = relocation.to.address};
    const FileChange *change = comparison.changeOf(file.source);
    const Binding *own = findBinding(file, name);
    if (!change || !own || own->address != relocation.to.address)
      continue;
    // A variable that still has its initial value holds the old address, so it
    // is initialised again.
    for (const auto &[user, symbol] : change->after.symbols) {
      const Binding *binding = symbol.isData() && symbol.uses.contains(name)
                                   ? findBinding(file, user)
                                   : nullptr;
      const Symbol *old = change->before.definition(user);
      if (binding && old &&
          (old->kind == Kind::Constant ||
           state.hasInitialValue(state.snapshot.files[i], *binding, *old)))
        file.renewal.variables.insert(user);
    }
  }
}

void VariablePlacer::checkOldPlace(const Relocation &relocation) {
  const std::string &name = relocation.from.linkageName;
  bool isUsed = state.holds(relocation.from);
  for (const auto &[source, functions] : state.stale)
    for (const std::string &function : functions)
      isUsed |= comparison.changeOf(source)
                    ->before.symbols.at(function)
                    .uses.contains(name);
  // Calls would go by the slots of the new virtual table.
  const bool isHarmless = relocation.isConstant && !name.starts_with("_ZTV");
  if (isUsed)
    (isHarmless ? objections.warnings : objections.refusals)
        .insert(fmt::format("the {} '{}' no longer fits its place, and the "
                            "captured state refers to the old one",
                            relocation.isConstant ? "constant" : "variable",
                            demangled(name)));
}

/// Checks the variables that are gone. A new variable may be one of them,
/// renamed.
void VariablePlacer::checkLost(const LoadedFile &file,
                               const FileChange &change) {
  Names constructed;
  for (const std::string &function : change.before.initialisers)
    constructed.insert(change.before.symbols.at(function).uses.begin(),
                       change.before.symbols.at(function).uses.end());
  for (const Binding &binding : file.bindings) {
    const std::string &name = binding.linkageName;
    const Symbol *old = change.before.definition(name);
    if (!old || old->sourceName.empty() || isGuard(name) ||
        inherited.contains(binding.address))
      continue;
    if (old->kind == Kind::Constant && !old->uses.empty() &&
        state.holds(binding))
      objections.refusals.insert(fmt::format(
          "the constant '{}' is gone or renamed, and the captured state points "
          "to it",
          demangled(name)));
    if (old->kind == Kind::Variable && !newVariable.empty() &&
        (constructed.contains(name) || state.holds(binding) ||
         !state.hasInitialValue(file, binding, *old)))
      objections.refusals.insert(fmt::format(
          "the variable '{}' is gone or renamed, and the new '{}' would not "
          "have its captured value",
          demangled(name), demangled(newVariable)));
  }
}

void VariablePlacer::finish() {
  for (const Relocation &relocation : relocations) {
    follow(relocation);
    checkOldPlace(relocation);
  }
  for (const LoadedFile &file : state.snapshot.files)
    if (const FileChange *change = comparison.changeOf(file.source);
        change && !change->hasOnlyMoved())
      checkLost(file, *change);
  patch.newVariablesSize = alignUp(patch.newVariablesSize, pageSize);
}

} // namespace invivo::new_code
