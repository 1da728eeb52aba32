#include "tools/engine/new_code/captured_state.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::new_code {
namespace {

using Check = DefinedFunction::Check;

/// The compiler's clones of a function add to its name.
std::string withoutSuffix(const std::string &name) {
  return name.substr(0, name.find('.', 1));
}

/// Without debug info, a frame does not show what was inlined into it. So
/// assume every function on a call path from `outer` to `inner`.
Names mayBeInlined(const Outline &outline, const std::string &outer,
                   const std::string &inner) {
  Names below = withCallees(
      outline, {outer}, [&](const std::string &name) { return name != inner; });
  std::erase_if(below, [&](const std::string &name) {
    return std::ranges::none_of(
        withCallees(outline, {name}), [&](const std::string &callee) {
          return outline.definition(callee)->calls.contains(inner);
        });
  });
  return below;
}

Names liveIn(const Image &image, const Snapshot &snapshot,
             const LoadedFile &file, const Outline &outline) {
  Names live;
  std::string inner = image.pointOf(snapshot).linkageName;
  for (const StackFrame &frame : snapshot.callers) {
    const std::string name = withoutSuffix(frame.function);
    const Symbol *symbol = outline.definition(name);
    if (symbol && snapshot.modules[file.module].range.contains(frame.address) &&
        (frame.file.empty() ||
         std::ranges::any_of(symbol->positions, [&](const Position &at) {
           return outline.files[at.file].path == frame.file;
         }))) {
      live.insert(name);
      if (frame.file.empty() && symbol->isOptimised)
        live.merge(mayBeInlined(outline, name, inner));
    }
    inner = name;
  }
  return live;
}

std::map<std::string_view, Check> checksOf(const SourceFile &source) {
  std::map<std::string_view, Check> checks;
  for (const DefinedFunction &function : source.functions)
    checks[function.linkageName] = function.check;
  return checks;
}

} // namespace

CapturedState::CapturedState(const BuildComparison &comparison,
                             const Snapshot &snapshot)
    : image(comparison.image), snapshot(snapshot), comparison(comparison) {
  for (const LoadedFile &file : snapshot.files) {
    const FileChange *change = comparison.changeOf(file.source);
    if (!change)
      continue;
    const Outline &outline = change->before;
    auto checks = checksOf(image.sourceFiles[file.source]);
    live[file.source].merge(liveIn(image, snapshot, file, outline));
    stale[file.source] =
        withCallees(outline, live[file.source], [&](const std::string &name) {
          return checks[name] == Check::None ||
                 (checks[name] == Check::Entry &&
                  outline.symbols.at(name).isOptimised);
        });
  }
}

/// Scans the stack, the heap and changed variables. Whole data segments would
/// hold the address of everything.
std::set<Address> CapturedState::findPointers() const {
  const Registers &registers = snapshot.registers;
  std::vector<AddressRange> holders = {
      {registers.rsp, snapshot.mappingAt(registers.rsp)->range.end}};
  for (const HeapBlock &block : snapshot.heapBlocks)
    if (block.state == HeapBlock::State::Live)
      holders.push_back({block.address, block.address + block.size});
  for (const LoadedFile &file : snapshot.files) {
    const FileChange *change = comparison.changeOf(file.source);
    for (const Binding &binding : file.bindings)
      // The constants of a changed file are renewed.
      if (const Symbol *symbol =
              change ? change->before.definition(binding.linkageName) : nullptr;
          !symbol || (symbol->kind == Symbol::Kind::Variable &&
                      !hasInitialValue(file, binding, *symbol)))
        holders.push_back({binding.address, binding.address + binding.size});
  }
  const auto isInModule = [&](Address address) {
    return std::ranges::any_of(snapshot.modules, [&](const LoadedModule &one) {
      return one.range.contains(address);
    });
  };
  for (const Mapping &mapping : snapshot.mappings)
    if (mapping.path.empty() && (mapping.protection & PROT_WRITE) &&
        !mapping.range.contains(registers.rsp))
      for (const SavedPage &page : mapping.pages)
        if (!isInModule(page.address) &&
            std::ranges::none_of(snapshot.heapRegions,
                                 [&](AddressRange region) {
                                   return region.contains(page.address);
                                 }))
          holders.push_back({page.address, page.address + pageSize});

  std::set<Address> found(registers.arguments.begin(),
                          registers.arguments.end());
  found.insert(registers.calleeSaved.begin(), registers.calleeSaved.end());
  for (const AddressRange holder : holders) {
    const std::string bytes =
        image.read(snapshot, {alignUp(holder.begin, sizeof(Address)),
                              alignUp(holder.end, sizeof(Address))});
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Address)) {
      Address word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      if (isInModule(word))
        found.insert(word);
    }
  }
  return found;
}

bool CapturedState::holds(const Binding &binding) const {
  if (!pointers)
    pointers = findPointers();
  // A pointer to the end counts too, unless that is also the next variable's
  // start.
  const std::uint64_t reach = binding.padding > 0 || binding.size == 0
                                  ? binding.size
                                  : binding.size - 1;
  const auto next = pointers->lower_bound(binding.address);
  return next != pointers->end() && *next - binding.address <= reach;
}

bool CapturedState::hasInitialValue(const LoadedFile &file,
                                    const Binding &binding,
                                    const Symbol &symbol) const {
  if (!symbol.initial)
    return false;
  std::string expected = symbol.initial->bytes;
  expected.resize(symbol.size);
  for (const auto &[offset, name] : symbol.initial->addresses) {
    const Binding *target = findBinding(file, name);
    if (!target)
      return false;
    Address word = 0;
    std::memcpy(&word, &expected[offset], sizeof word);
    word += target->address;
    std::memcpy(&expected[offset], &word, sizeof word);
  }
  return expected ==
         image.read(snapshot, {binding.address, binding.address + symbol.size});
}

} // namespace invivo::new_code
