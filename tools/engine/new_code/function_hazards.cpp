#include "capture/collector/code/function_names.h"
#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {
namespace {

/// The functions whose lambdas may have been renumbered, so that one has
/// another's linkage name.
Names withRenumberedLambdas(const FileChange &change) {
  Names changed;
  Names recounted;
  std::set<std::uint64_t> displaced;
  for (const auto &[name, old] : change.before.symbols) {
    const Symbol *now = change.after.definition(name);
    if (old.isLambda && (!now || now->content != old.content)) {
      (now ? changed : recounted).insert(old.sourceName);
      displaced.insert(old.content);
    }
  }
  for (const auto &[name, now] : change.after.symbols) {
    const Symbol *old = change.before.definition(name);
    if (now.isLambda && (!old || (old->content != now.content &&
                                  displaced.contains(now.content))))
      recounted.insert(now.sourceName);
  }
  std::erase_if(changed,
                [&](const auto &name) { return !recounted.contains(name); });
  return changed;
}

class FunctionChecker {
public:
  FunctionChecker(const BuildComparison &comparison, const CapturedState &state,
                  const LoadedFile &file, const FileChange &change,
                  Objections &objections)
      : comparison(comparison), state(state), image(state.image),
        snapshot(state.snapshot), file(file), change(change),
        objections(objections) {}

  void check() {
    for (const DefinedFunction &function :
         image.sourceFiles[file.source].functions)
      if (const Symbol *old = change.before.definition(function.linkageName)) {
        const Symbol *now = successorOf(function);
        if (!now)
          checkRemoved(function, *old);
        else if (now->content != old->content || now->shape != old->shape)
          checkChanged(function, *old, *now);
      }
    checkLambdas();
    checkFoldedValues();
  }

private:
  /// One that other files can call may have moved to any of them.
  const Symbol *successorOf(const DefinedFunction &function) const {
    const Symbol *found = change.after.definition(function.linkageName);
    if (!function.isLocal)
      for (const auto &[index, other] : comparison.changes)
        if (const Symbol *moved = other.after.definition(function.linkageName);
            !found && moved && !moved->isLocal)
          found = moved;
    return found;
  }

  bool isHeld(const std::string &name) const {
    const Binding *binding = findBinding(file, name);
    return binding && state.holds(*binding);
  }

  bool isUsedByOldFile(const DefinedFunction &function) const {
    return !function.isLocal &&
           std::ranges::any_of(snapshot.files, [&](const LoadedFile &other) {
             return !comparison.changeOf(other.source) &&
                    findBinding(other, function.linkageName);
           });
  }

  bool isCalledByStale(const DefinedFunction &function) const {
    for (const auto &[source, callers] : state.stale)
      for (const std::string &caller : callers)
        if ((!function.isLocal || source == file.source) &&
            comparison.changeOf(source)
                ->before.symbols.at(caller)
                .calls.contains(function.linkageName))
          return true;
    return false;
  }

  void warn(const DefinedFunction &function, std::string_view but) {
    objections.warnings.insert(fmt::format(
        "'{}' has changed, but {}", qualifiedName(function.linkageName), but));
  }

  /// False if it is not on the stack.
  bool warnIfLive(const DefinedFunction &function) {
    if (!state.live.at(file.source).contains(function.linkageName))
      return false;
    warn(function,
         "is on the captured stack, where its old code has run and goes on");
    return true;
  }

  /// A removed function that can still be called would run its old code,
  /// unchecked.
  void checkRemoved(const DefinedFunction &function, const Symbol &old) {
    // Of an inline function, the other files have copies.
    const bool isUsed = isUsedByOldFile(function);
    if (warnIfLive(function) || (old.isWeak && isUsed))
      return;
    if (isUsed || ((old.isAddressTaken || !function.isLocal) &&
                   isHeld(function.linkageName)))
      objections.refusals.insert(fmt::format(
          "'{}' is gone or renamed, and old code or a captured pointer can "
          "still call it",
          qualifiedName(function.linkageName)));
  }

  void checkChanged(const DefinedFunction &function, const Symbol &old,
                    const Symbol &now) {
    const std::string &name = function.linkageName;
    const bool isPoint = &function == &image.pointOf(snapshot);
    if (now.shape != old.shape && (isPoint || isUsedByOldFile(function) ||
                                   isCalledByStale(function) || isHeld(name)))
      objections.refusals.insert(fmt::format(
          "'{}' has other parameters or another result, and {}",
          qualifiedName(name),
          isPoint ? "the captured call is of the old one"
                  : "old code or a captured pointer can still call it"));
    checkCopies(function);
    if (warnIfLive(function))
      return;
    if (state.stale.at(file.source).contains(name))
      warn(function, "a function on the captured stack calls its old code");
    else if (function.check == DefinedFunction::Check::None &&
             old.isAddressTaken && findBinding(file, name))
      warn(function, "was too small for calls through a pointer to be led to "
                     "the new code");
  }

  /// Warns if a file that was not rebuilt keeps a copy of the function, as from
  /// a header.
  void checkCopies(const DefinedFunction &function) {
    for (const LoadedFile &other : snapshot.files)
      if (const SourceFile &source = image.sourceFiles[other.source];
          !comparison.rebuilt.contains(other.source) &&
          std::ranges::any_of(source.functions, [&](const auto &copy) {
            return copy.linkageName == function.linkageName &&
                   copy.file == function.file;
          }))
        warn(
            function,
            fmt::format("'{}' keeps an old copy; give '{}' with --code too, or",
                        source.path, snapshot.modules[other.module].path));
  }

  /// The state points to functions that have the lambda's type in their names.
  void checkLambdas() {
    for (const std::string &owner : withRenumberedLambdas(change))
      for (const Binding &binding : file.bindings)
        if (const std::string name = demangled(binding.linkageName);
            (name.find("$_") != name.npos ||
             name.find("lambda") != name.npos) &&
            name.find(owner.substr(0, owner.find('<'))) != name.npos &&
            state.holds(binding))
          objections.refusals.insert(fmt::format(
              "the lambdas of '{}' are in another order, and the captured "
              "state "
              "holds one",
              owner.empty() ? image.sourceFiles[file.source].path : owner));
  }

  void checkFoldedValues() {
    for (const std::string &function : state.stale.at(file.source)) {
      const Symbol &user = change.before.symbols.at(function);
      for (const std::string &name : user.uses) {
        const Symbol *old = change.before.definition(name);
        const Symbol *now = change.after.definition(name);
        if (user.isOptimised && old && now && old->isData() &&
            (old->isLocal || old->kind == Symbol::Kind::Constant) &&
            old->content != now->content)
          objections.warnings.insert(
              fmt::format("'{}' has another value, but the old code of '{}' "
                          "goes on from the "
                          "captured stack, and may have the old one built in",
                          demangled(name), qualifiedName(function)));
      }
    }
  }

  const BuildComparison &comparison;
  const CapturedState &state;
  const Image &image;
  const Snapshot &snapshot;
  const LoadedFile &file;
  const FileChange &change;
  Objections &objections;
};

} // namespace

void checkFunctions(const BuildComparison &comparison,
                    const CapturedState &state, Objections &objections) {
  for (const LoadedFile &file : state.snapshot.files)
    if (const FileChange *change = comparison.changeOf(file.source))
      FunctionChecker(comparison, state, file, *change, objections).check();
}

} // namespace invivo::new_code
