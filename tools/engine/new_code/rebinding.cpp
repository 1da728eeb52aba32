// A name keeps its address. One that other files can use keeps it in whichever
// of them it is now defined, and a literal goes by its content.
#include "tools/engine/new_code/rebinding.h"

#include "capture/collector/code/function_names.h"
#include "capture/image/queries/native_symbols.h"
#include "tools/engine/new_code/initialisers.h"
#include "tools/engine/new_code/reach.h"
#include "tools/engine/new_code/variables.h"

namespace invivo::new_code {
namespace {

using Kind = Symbol::Kind;

Names exportsOf(const EmbeddedFile &file) {
  Names names;
  for (const DefinedFunction &function : file.functions)
    if (!function.isLocal && !isStandardHeader(function.file))
      names.insert(function.linkageName);
  for (const Binding &row : file.rows)
    if (row.size > 0)
      names.insert(row.linkageName);
  return names;
}

/// Clang ends the name of a second static variable in ".1" or "_0".
std::string withoutNumber(const std::string &name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last + 1 < name.size() &&
                 name[last] == (name.starts_with("_Z") ? '_' : '.')
             ? name.substr(0, last)
             : name;
}

class Rebinder {
public:
  Rebinder(BuildComparison &comparison, const CapturedState &state,
           Objections &objections)
      : comparison(comparison), state(state), image(state.image),
        snapshot(state.snapshot), objections(objections),
        patch{.files = snapshot.files},
        variables(comparison, state, patch, objections) {}

  Result<CodePatch> run() && {
    INVIVO_TRY(addFiles());
    for (const LoadedFile &file : patch.files)
      if (const FileChange *change = comparison.changeOf(file.source))
        patch.sources[file.source] = change->source;
    for (const auto step : {&Rebinder::bindDefinitions, &Rebinder::bindImports})
      for (std::size_t i = 0; i < patch.files.size(); ++i)
        if (const FileChange *change = changeAt(i))
          (this->*step)(i, *change);
    variables.finish();
    chooseInitialisers(comparison, patch, objections);
    findPoint();
    markUnreached(comparison, state, patch);
    return std::move(patch);
  }

private:
  /// Null where the captured bindings still hold.
  const FileChange *changeAt(std::size_t file) const {
    const FileChange *change = comparison.changeOf(patch.files[file].source);
    return change && !change->hasOnlyMoved() ? change : nullptr;
  }

  const SourceFile &sourceAt(std::size_t file) const {
    const std::uint32_t source = patch.files[file].source;
    const FileChange *change = comparison.changeOf(source);
    return change ? *change->source : image.sourceFiles[source];
  }

  /// The file that defines it for others, in `module` if any there does.
  std::optional<std::size_t> definerOf(const std::string &name,
                                       std::uint32_t module) const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < patch.files.size(); ++i)
      if (exports(i, name) &&
          (!found || (patch.files[i].module == module &&
                      patch.files[*found].module != module)))
        found = i;
    return found;
  }

  bool exports(std::size_t file, const std::string &name) const {
    if (const FileChange *change =
            comparison.changeOf(patch.files[file].source)) {
      const Symbol *symbol = change->after.definition(name);
      return symbol && !symbol->isLocal;
    }
    const Binding *binding = findBinding(patch.files[file], name);
    return (binding && binding->size > 0) ||
           std::ranges::any_of(sourceAt(file).functions, [&](const auto &one) {
             return one.linkageName == name && !one.isLocal;
           });
  }

  /// Whether the changed file now imports the name, and did not before.
  bool isWantedBy(const FileChange &change, const std::string &name) const {
    const Symbol *old = change.before.definition(name);
    const bool wasExported = old && !old->isLocal && !old->isWeak;
    return !change.after.definition(name) &&
           (wasExported || (change.after.symbols.contains(name) &&
                            (old || !change.before.symbols.contains(name))));
  }

  /// The module that a new file joins, if this process needs it.
  std::optional<std::uint32_t>
  moduleFor(const BuildComparison::Addition &addition) const {
    for (const LoadedFile &file : snapshot.files)
      if (addition.binary->isBuildOf(snapshot.modules[file.module]))
        return file.module;
    for (const std::string &name : exportsOf(*addition.file))
      for (std::size_t i = 0; i < patch.files.size(); ++i)
        if (const FileChange *change = changeAt(i);
            change && isWantedBy(*change, name) &&
            !definerOf(name, patch.files[i].module))
          return patch.files[i].module;
    return std::nullopt;
  }

  Result<> addFiles() {
    std::set<const BuildComparison::Addition *> taken;
    for (bool hasGrown = true; std::exchange(hasGrown, false);)
      for (BuildComparison::Addition &addition : comparison.additions)
        if (const auto module = taken.contains(&addition)
                                    ? std::nullopt
                                    : moduleFor(addition)) {
          patch.files.push_back(
              {INVIVO_TRY(comparison.add(addition)), *module});
          hasGrown = taken.insert(&addition).second;
        }
    return {};
  }

  Captured capturedIn(std::size_t file, const std::string &name) const {
    const FileChange *change = comparison.changeOf(snapshot.files[file].source);
    return {&snapshot.files[file],
            change ? change->before.definition(name) : nullptr,
            findBinding(snapshot.files[file], name)};
  }

  /// The process's definition of a name that the file defines now.
  Captured predecessorOf(std::size_t file, const std::string &name,
                         const Symbol &symbol) const {
    Captured own;
    if (file < snapshot.files.size())
      own = capturedIn(file, name);
    if (own.symbol || symbol.isLocal)
      return own.symbol ? own : Captured();
    for (std::size_t i = 0; i < snapshot.files.size(); ++i) {
      if (snapshot.files[i].module != patch.files[file].module)
        continue;
      const Captured other = capturedIn(i, name);
      if (other.symbol && !other.symbol->isLocal && other.binding)
        return other;
      // Another copy of an inline function or variable, which has not changed.
      if (!other.symbol && other.binding && symbol.isWeak && exports(i, name))
        return {other.file, &symbol, other.binding};
    }
    return {};
  }

  /// Finds a variable whose linkage name has changed, as when a static one
  /// moves to another file, namespace or overload. It has to be the only one
  /// with that source name.
  Captured findMoved(std::uint32_t module, const Symbol &symbol) {
    std::vector<Captured> found;
    for (std::size_t i = 0; i < snapshot.files.size(); ++i)
      if (const FileChange *change = changeAt(i);
          change && snapshot.files[i].module == module &&
          !symbol.sourceName.empty())
        for (const auto &[name, old] : change->before.symbols)
          if (old.sourceName == symbol.sourceName && old.kind == symbol.kind &&
              old.shape == symbol.shape && !change->after.definition(name) &&
              (old.isLocal || !definerOf(name, module)))
            found.push_back(capturedIn(i, name));
    return found.size() == 1 && moved.insert(found.front().symbol).second
               ? found.front()
               : Captured();
  }

  /// Static variables of one name in one function differ only by a number, so
  /// adding one can swap their values.
  void checkNamesakes(const FileChange &change, const Symbol &symbol,
                      const Captured &old) {
    if (!old.symbol || !old.binding || symbol.kind != Kind::Variable ||
        !symbol.isLocal || symbol.sourceName.empty() ||
        symbol.sourceName.starts_with(' '))
      return;
    const std::string stem = withoutNumber(old.binding->linkageName);
    const auto countIn = [&](const Outline &outline) {
      return std::ranges::count_if(outline.symbols, [&](const auto &entry) {
        return withoutNumber(entry.first) == stem;
      });
    };
    if (countIn(change.before) != countIn(change.after) &&
        !state.hasInitialValue(*old.file, *old.binding, *old.symbol))
      objections.refusals.insert(fmt::format(
          "there is another number of static variables named '{}', and the "
          "captured state has a value in one",
          demangled(stem)));
  }

  void bindDefinitions(std::size_t index, const FileChange &change) {
    LoadedFile &file = patch.files[index];
    std::map<std::uint64_t, Binding> literals;
    for (Binding &binding : std::exchange(file.bindings, {}))
      if (binding.isGuard())
        file.bindings.push_back(std::move(binding));
      else if (const Symbol *old =
                   change.before.definition(binding.linkageName);
               old && old->kind == Kind::Literal && old->uses.empty())
        literals.emplace(old->content ^ old->size, std::move(binding));
    for (const auto &[name, symbol] : change.after.symbols) {
      if (!symbol.isDefined)
        continue;
      std::optional<Binding> binding;
      if (symbol.kind == Kind::Literal) {
        if (const auto same = literals.find(symbol.content ^ symbol.size);
            same != literals.end())
          binding = same->second;
      } else if (const Captured old = predecessorOf(index, name, symbol);
                 symbol.isData()) {
        checkNamesakes(change, symbol, old);
        binding = variables.place(file, name, symbol,
                                  old.symbol && old.symbol->isData()
                                      ? old
                                      : findMoved(file.module, symbol));
      } else if (old.binding && old.symbol->kind == symbol.kind &&
                 old.symbol->shape == symbol.shape) {
        binding = *old.binding;
      }
      if (binding) {
        binding->linkageName = name;
        file.bindings.push_back(std::move(*binding));
      }
    }
  }

  void bindImports(std::size_t index, const FileChange &change) {
    LoadedFile &file = patch.files[index];
    for (const auto &[name, symbol] : change.after.symbols) {
      if (symbol.isDefined)
        continue;
      const Binding *old =
          index < snapshot.files.size() && !change.before.definition(name)
              ? findBinding(snapshot.files[index], name)
              : nullptr;
      const auto definer = definerOf(name, file.module);
      const Binding *defined =
          definer ? findBinding(patch.files[*definer], name) : nullptr;
      if (old && (defined || !definer || !changeAt(*definer)))
        file.bindings.push_back(*old);
      else if (defined)
        file.bindings.push_back({name, defined->kind, defined->address});
      else if (definer && (changeAt(*definer) || isWantedBy(change, name)))
        patch.files[*definer].renewal.entries.insert(name);
      else if (isWantedBy(change, name) && !symbol.isWeak)
        checkNative(name, symbol, snapshot.modules[file.module]);
    }
  }

  void checkNative(const std::string &name, const Symbol &symbol,
                   const LoadedModule &module) {
    if (!native)
      native.emplace(image, snapshot);
    // The C library's headers give some functions a body that is only inlined.
    if (native->exported(name) != 0 || native->definedIn(module, name) != 0 ||
        !symbol.positions.empty() || name == "__dso_handle")
      return;
    (symbol.isData() ? objections.refusals : objections.warnings)
        .insert(fmt::format(
            "the new code uses '{}', which the captured process lacks",
            demangled(name)));
  }

  void findPoint() {
    const std::string &name = image.pointOf(snapshot).linkageName;
    const auto &functions = sourceAt(snapshot.pointFile).functions;
    patch.pointFile = snapshot.pointFile;
    if (std::ranges::count(functions, name, &DefinedFunction::linkageName) == 0)
      patch.pointFile =
          definerOf(name, snapshot.files[snapshot.pointFile].module)
              .value_or(snapshot.pointFile);
    const auto &own = sourceAt(patch.pointFile).functions;
    const auto found =
        std::ranges::find(own, name, &DefinedFunction::linkageName);
    patch.pointFunction = found - own.begin();
    if (found == own.end())
      objections.refusals.insert(
          fmt::format("the captured function '{}' is gone, or has other "
                      "parameters",
                      demangled(name)));
  }

  BuildComparison &comparison;
  const CapturedState &state;
  const Image &image;
  const Snapshot &snapshot;
  Objections &objections;
  CodePatch patch;
  VariablePlacer variables;
  std::optional<NativeSymbols> native;
  std::set<const Symbol *> moved;
};

} // namespace

Result<CodePatch> rebind(BuildComparison &comparison,
                         const CapturedState &state, Objections &objections) {
  return Rebinder(comparison, state, objections).run();
}

} // namespace invivo::new_code
