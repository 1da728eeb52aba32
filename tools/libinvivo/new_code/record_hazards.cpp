// The heap has no types. So the state counts as using every record that the
// types of the call, of its callers' variables or of the globals lead to.
#include "capture/collector/function_names.h"
#include "capture/image/native_symbols.h"
#include "tools/libinvivo/new_code/hazards.h"

namespace invivo::new_code {
namespace {

/// The old layouts.
Records changedRecords(const BuildComparison &comparison,
                       const Snapshot &snapshot) {
  Records changed;
  for (const LoadedFile &file : snapshot.files) {
    const FileChange *change = comparison.changeOf(file.source);
    if (!change)
      continue;
    for (const auto &[key, old] : change->before.records) {
      const auto [first, last] = change->after.records.equal_range(key);
      if (first != last && std::none_of(first, last, [&](const auto &entry) {
            return old.staysValidIn(entry.second);
          }))
        changed.emplace(key, old);
    }
  }
  return changed;
}

/// By a record's key: where the state has it from.
using Uses = std::map<std::string, std::string>;

void addRoots(const Image &image, const Snapshot &snapshot,
              const LoadedFile &file, const Outline &outline, Uses &uses) {
  const auto add = [&](const Symbol *symbol, const char *what,
                       const std::string &name) {
    if (symbol)
      for (const std::string &key : symbol->records)
        uses.try_emplace(key,
                         fmt::format("{} '{}'", what, qualifiedName(name)));
  };
  for (const StackFrame &frame : snapshot.callers)
    add(outline.definition(frame.function), "a variable of", frame.function);
  for (const Binding &binding : file.bindings)
    if (const Symbol *symbol = outline.definition(binding.linkageName);
        symbol && symbol->kind == Symbol::Kind::Variable &&
        !holdsInitialValue(image, snapshot, binding, *symbol))
      add(symbol, "the variable", binding.linkageName);
}

void followRecords(const std::vector<const Outline *> &outlines, Uses &uses) {
  std::vector<std::string> open;
  for (const auto &[key, root] : uses)
    open.push_back(key);
  while (!open.empty()) {
    const std::string key = std::move(open.back());
    open.pop_back();
    for (const Outline *outline : outlines)
      for (auto [entry, last] = outline->records.equal_range(key);
           entry != last; ++entry)
        for (const std::string &next : entry->second.leadsTo)
          if (uses.try_emplace(next, uses.at(key)).second)
            open.push_back(next);
  }
}

bool hasBlockOfSize(const Snapshot &snapshot, std::uint64_t size) {
  const auto isOfLibc = [&](Address call) {
    return std::ranges::any_of(snapshot.modules, [&](const LoadedModule &one) {
      return one.range.contains(call) && isSystem(one) &&
             one.path.find("c++") == std::string::npos;
    });
  };
  return std::ranges::any_of(snapshot.heapBlocks, [&](const HeapBlock &block) {
    return block.state == HeapBlock::State::Live && block.size == size &&
           !isOfLibc(block.allocatedBy);
  });
}

bool hasLayout(const Outline &outline, const std::string &key,
               const Record &record) {
  const auto [first, last] = outline.records.equal_range(key);
  return std::any_of(first, last, [&](const auto &entry) {
    return entry.second.members == record.members;
  });
}

} // namespace

bool holdsInitialValue(const Image &image, const Snapshot &snapshot,
                       const Binding &binding, const Symbol &symbol) {
  if (!symbol.bytes)
    return false;
  std::string bytes =
      image.read(snapshot, {binding.address, binding.address + symbol.size});
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return bytes == symbol.bytes;
}

Result<> checkRecords(BuildComparison &comparison, const Snapshot &snapshot,
                      Objections &objections) {
  const Records changed = changedRecords(comparison, snapshot);
  if (changed.empty())
    return {};
  const Image &image = comparison.image;
  std::vector<const Outline *> outlines;
  outlines.reserve(snapshot.files.size());
  for (const LoadedFile &file : snapshot.files)
    outlines.push_back(INVIVO_TRY(comparison.capturedOutline(file.source)));
  Uses uses;
  const std::string &point = image.pointOf(snapshot).linkageName;
  for (const std::string &key :
       outlines[snapshot.pointFile]->symbols.at(point).parameterRecords)
    uses[key] = fmt::format("an argument of '{}'", qualifiedName(point));
  for (std::size_t i = 0; i < outlines.size(); ++i)
    addRoots(image, snapshot, snapshot.files[i], *outlines[i], uses);
  followRecords(outlines, uses);

  for (const auto &[key, record] : changed) {
    const std::string start =
        fmt::format("the type '{}' has another layout", record.name);
    if (uses.contains(key)) {
      objections.refusals.insert(
          fmt::format("{}, and the captured state uses it through {}", start,
                      uses.at(key)));
      continue;
    }
    for (std::size_t i = 0; i < outlines.size(); ++i)
      if (const LoadedFile &file = snapshot.files[i];
          !comparison.rebuilt.contains(file.source) &&
          hasLayout(*outlines[i], key, record))
        objections.refusals.insert(fmt::format(
            "{}, and '{}' keeps the old one; give '{}' with --code too, or",
            start, image.sourceFiles[file.source].path,
            snapshot.modules[file.module].path));
    if (!record.isEnumeration && hasBlockOfSize(snapshot, record.size))
      objections.warnings.insert(fmt::format(
          "{}, and a block of the captured heap has its old size", start));
  }
  return {};
}

} // namespace invivo::new_code
