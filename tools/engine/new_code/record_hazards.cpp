// The heap has no types. So the state counts as using every record that the
// types of the call, of its callers' variables or of the globals lead to, and
// every class whose virtual table it points to.
#include "capture/collector/code/function_names.h"
#include "capture/image/queries/native_symbols.h"
#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {
namespace {

/// A key, and a layout.
using Entry = Records::value_type;

auto entriesOf(const Outline &outline, const std::string &key) {
  const auto [first, last] = outline.records.equal_range(key);
  return std::ranges::subrange(first, last);
}

/// Adds the old layouts that match none of the new ones. A record that is gone
/// is compared with those that are new in its holder, as it may have been
/// renamed.
void compareHolder(const FileChange &change, const Names &before,
                   const Names &after, std::set<const Entry *> &changed) {
  for (const std::string &key : before) {
    std::vector<const Record *> successors;
    for (const Entry &entry : entriesOf(change.after, key))
      successors.push_back(&entry.second);
    if (successors.empty() && !after.contains(key))
      for (const std::string &other : after)
        for (const Entry &entry : entriesOf(change.after, other))
          if (!change.before.records.contains(other))
            successors.push_back(&entry.second);
    for (const Entry &old : entriesOf(change.before, key))
      if (!successors.empty() &&
          std::ranges::none_of(successors, [&](const Record *successor) {
            return old.second.staysValidIn(*successor);
          }))
        changed.insert(&old);
  }
}

void addChangedRecords(const FileChange &change,
                       std::set<const Entry *> &changed) {
  for (const auto &[key, old] : change.before.records) {
    compareHolder(change, {key}, {key}, changed);
    for (const Entry &now : entriesOf(change.after, key))
      if (now.second.leadsTo != old.leadsTo)
        compareHolder(change, old.leadsTo, now.second.leadsTo, changed);
  }
  for (const auto &[name, old] : change.before.symbols)
    if (const Symbol *now = change.after.definition(name))
      for (const auto keys : {&Symbol::records, &Symbol::parameterRecords})
        if (old.*keys != now->*keys)
          compareHolder(change, old.*keys, now->*keys, changed);
}

/// Two C files can have unrelated structs of one name.
bool isSameRecord(const Entry &one, const Entry &other) {
  return one.first == other.first && one.second.members == other.second.members;
}

class UsedRecords {
public:
  /// `outlines` are those of the snapshot's files.
  UsedRecords(const CapturedState &state,
              const std::vector<const Outline *> &outlines)
      : state(state), outlines(outlines) {
    const Snapshot &snapshot = state.snapshot;
    const Outline &own = *outlines[snapshot.pointFile];
    const std::string &point = state.image.pointOf(snapshot).linkageName;
    add(own, own.symbols.at(point).parameterRecords,
        fmt::format("an argument of '{}'", qualifiedName(point)));
    for (std::size_t i = 0; i < outlines.size(); ++i)
      addVariables(snapshot.files[i], *outlines[i]);
    for (std::size_t i = 0; i < outlines.size(); ++i)
      addObjects(snapshot.files[i], *outlines[i]);
  }

  /// What the state reaches the record through; empty if it does not.
  std::string rootOf(const Entry &record) const {
    std::string first;
    for (const auto &[entry, root] : roots)
      if (isSameRecord(*entry, record) && (first.empty() || root < first))
        first = root;
    return first;
  }

private:
  void addVariables(const LoadedFile &file, const Outline &outline) {
    for (const StackFrame &frame : state.snapshot.callers)
      if (const Symbol *symbol = outline.definition(frame.function))
        add(outline, symbol->records,
            fmt::format("a variable of '{}'", qualifiedName(frame.function)));
    for (const Binding &binding : file.bindings)
      if (const Symbol *symbol = outline.definition(binding.linkageName);
          symbol && symbol->kind == Symbol::Kind::Variable &&
          (!state.hasInitialValue(file, binding, *symbol) ||
           state.holds(binding)))
        add(outline, symbol->records,
            fmt::format("the variable '{}'", demangled(binding.linkageName)));
  }

  void addObjects(const LoadedFile &file, const Outline &outline) {
    for (const Binding &binding : file.bindings) {
      if (!binding.linkageName.starts_with("_ZTV") || !state.holds(binding))
        continue;
      const std::string table = demangled(binding.linkageName);
      for (const auto &[key, record] : outline.records)
        // A class that only one file can name has no mangled key.
        if (key == "_ZTS" + binding.linkageName.substr(4) ||
            table.ends_with("(anonymous namespace)::" + key))
          add(outline, {key}, "an object of it");
    }
  }

  void add(const Outline &start, const Names &keys, const std::string &root) {
    std::vector<std::pair<const Outline *, const Names *>> open = {
        {&start, &keys}};
    while (!open.empty()) {
      const auto [from, next] = open.back();
      open.pop_back();
      for (const std::string &key : *next)
        // If this file only declares the record, any other file's definition
        // counts.
        for (const Outline *outline : outlines)
          if (outline == from || !from->records.contains(key))
            for (const Entry &entry : entriesOf(*outline, key))
              if (roots.try_emplace(&entry, root).second)
                open.emplace_back(outline, &entry.second.leadsTo);
    }
  }

  const CapturedState &state;
  const std::vector<const Outline *> &outlines;
  std::map<const Entry *, std::string> roots;
};

bool hasBlockFor(const Snapshot &snapshot, const Record &record) {
  const auto isOfLibc = [&](Address call) {
    return std::ranges::any_of(snapshot.modules, [&](const LoadedModule &one) {
      return one.range.contains(call) && isSystem(one) &&
             one.path.find("c++") == std::string::npos;
    });
  };
  return std::ranges::any_of(snapshot.heapBlocks, [&](const HeapBlock &block) {
    return block.state == HeapBlock::State::Live &&
           (record.endsInArray() ? block.size >= record.size
                                 : block.size == record.size) &&
           !isOfLibc(block.allocatedBy);
  });
}

} // namespace

Result<> checkRecords(BuildComparison &comparison, const CapturedState &state,
                      Objections &objections) {
  const Snapshot &snapshot = state.snapshot;
  std::set<const Entry *> changed;
  for (const LoadedFile &file : snapshot.files)
    if (const FileChange *change = comparison.changeOf(file.source))
      addChangedRecords(*change, changed);
  if (changed.empty())
    return {};
  std::vector<const Outline *> outlines;
  outlines.reserve(snapshot.files.size());
  for (const LoadedFile &file : snapshot.files)
    outlines.push_back(INVIVO_TRY(comparison.capturedOutline(file.source)));
  const UsedRecords used(state, outlines);

  // A standard template mostly changes because a user's type has, and that is
  // the better one to name.
  const auto isStandard = [](const Entry *entry) {
    return entry->second.name.starts_with("std::") ||
           entry->second.name.starts_with("__gnu_cxx::");
  };
  if (std::ranges::any_of(changed, [&](const Entry *entry) {
        return !isStandard(entry) && !used.rootOf(*entry).empty();
      }))
    std::erase_if(changed, isStandard);

  for (const Entry *entry : changed) {
    const auto &[key, record] = *entry;
    const std::string start =
        fmt::format("the type '{}' has another layout", record.name);
    if (const std::string root = used.rootOf(*entry); !root.empty()) {
      objections.refusals.insert(fmt::format(
          "{}, and the captured state uses it through {}", start, root));
      continue;
    }
    for (std::size_t i = 0; i < outlines.size(); ++i)
      if (const LoadedFile &file = snapshot.files[i];
          !comparison.rebuilt.contains(file.source) &&
          std::ranges::any_of(
              entriesOf(*outlines[i], key),
              [&](const Entry &own) { return isSameRecord(own, *entry); }))
        objections.refusals.insert(fmt::format(
            "{}, and '{}' keeps the old one; give '{}' with --code too, or",
            start, state.image.sourceFiles[file.source].path,
            snapshot.modules[file.module].path));
    if (!record.isEnumeration && hasBlockFor(snapshot, record))
      objections.warnings.insert(fmt::format(
          "{}, and a block of the captured heap has its old size", start));
  }
  return {};
}

} // namespace invivo::new_code
