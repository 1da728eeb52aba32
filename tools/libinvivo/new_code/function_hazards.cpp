#include "capture/collector/function_names.h"
#include "tools/libinvivo/new_code/hazards.h"

namespace invivo::new_code {
namespace {

using Check = DefinedFunction::Check;

/// The compiler's clones of a function add to its name.
std::string withoutSuffix(const std::string &name) {
  return name.substr(0, name.find('.', 1));
}

/// With those that they call in this file, as far as `follows` says.
Names withCallees(const Outline &outline, Names names,
                  const std::function<bool(const std::string &)> &follows) {
  for (std::vector<std::string> open(names.begin(), names.end());
       !open.empty();) {
    const Symbol *caller = outline.definition(open.back());
    open.pop_back();
    if (caller)
      for (const std::string &callee : caller->calls)
        if (outline.definition(callee) && follows(callee) &&
            names.insert(callee).second)
          open.push_back(callee);
  }
  return names;
}

/// Without debug info, a frame does not show what was inlined into it. That is
/// at most what lies between it and the function that it called.
Names mayBeInlined(const Outline &outline, const std::string &outer,
                   const std::string &inner) {
  const auto always = [](const std::string &) { return true; };
  Names below = withCallees(
      outline, {outer}, [&](const std::string &name) { return name != inner; });
  std::erase_if(below, [&](const std::string &name) {
    return std::ranges::none_of(
        withCallees(outline, {name}, always), [&](const std::string &callee) {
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

class FunctionChecker {
public:
  FunctionChecker(const BuildComparison &comparison, const Snapshot &snapshot,
                  const StaleFunctions &stale, Objections &objections)
      : comparison(comparison), image(comparison.image), snapshot(snapshot),
        stale(stale), objections(objections) {}

  void check(const LoadedFile &file, const FileChange &change) {
    const Names live = liveIn(image, snapshot, file, change.before);
    for (const DefinedFunction &function :
         image.sourceFiles[file.source].functions) {
      const std::string &name = function.linkageName;
      const Symbol *old = change.before.definition(name);
      const Symbol *now = successorOf(change, function);
      if (!old ||
          (now && now->content == old->content && now->shape == old->shape))
        continue;
      const std::string shown = qualifiedName(name);
      const bool isPoint = &function == &image.pointOf(snapshot);
      if (now && now->shape != old->shape &&
          (isPoint || hasOldCaller(file, function, *old)))
        objections.refusals.insert(fmt::format(
            "'{}' has other parameters or another result, and {}", shown,
            isPoint ? "the captured call is of the old one"
                    : "old code or a captured pointer can still call it"));
      else if (live.contains(name))
        objections.warnings.insert(fmt::format(
            "'{}' has changed, but is on the captured stack, where its old "
            "code has run and goes on",
            shown));
      else if (now && stale.at(file.source).contains(name))
        objections.warnings.insert(
            fmt::format("'{}' has changed, but a function on the captured "
                        "stack calls its old code",
                        shown));
      else if (now && function.check == Check::None && old->isAddressTaken &&
               findBinding(file, name))
        objections.warnings.insert(
            fmt::format("'{}' has changed, but was too small for calls through "
                        "a pointer to be led to the new code",
                        shown));
      if (now)
        checkCopies(function);
    }
  }

private:
  /// One that other files can call may have moved to any of them.
  const Symbol *successorOf(const FileChange &change,
                            const DefinedFunction &function) const {
    const Symbol *found = change.after.definition(function.linkageName);
    if (!function.isLocal)
      for (const auto &[index, other] : comparison.changes)
        if (const Symbol *moved = other.after.definition(function.linkageName);
            !found && moved && !moved->isLocal)
          found = moved;
    return found;
  }

  bool hasOldCaller(const LoadedFile &own, const DefinedFunction &function,
                    const Symbol &old) const {
    const std::string &name = function.linkageName;
    return old.isAddressTaken ||
           std::ranges::any_of(snapshot.files, [&](const LoadedFile &file) {
             if (function.isLocal && &file != &own)
               return false;
             const FileChange *change = comparison.changeOf(file.source);
             if (!change)
               return findBinding(file, name) != nullptr;
             const auto &symbols = change->before.symbols;
             return symbols.contains(name) &&
                    (symbols.at(name).isAddressTaken ||
                     std::ranges::any_of(
                         stale.at(file.source), [&](const std::string &caller) {
                           return symbols.at(caller).calls.contains(name);
                         }));
           });
  }

  /// Of a function from a header, or from a file that another includes.
  void checkCopies(const DefinedFunction &function) {
    for (const LoadedFile &file : snapshot.files)
      if (const SourceFile &source = image.sourceFiles[file.source];
          !comparison.rebuilt.contains(file.source) &&
          std::ranges::any_of(source.functions, [&](const auto &copy) {
            return copy.linkageName == function.linkageName &&
                   copy.file == function.file;
          }))
        objections.warnings.insert(
            fmt::format("'{}' has changed, but '{}' keeps an old copy; give "
                        "'{}' with --code too, or",
                        qualifiedName(function.linkageName), source.path,
                        snapshot.modules[file.module].path));
  }

  const BuildComparison &comparison;
  const Image &image;
  const Snapshot &snapshot;
  const StaleFunctions &stale;
  Objections &objections;
};

} // namespace

const Binding *findBinding(const LoadedFile &file, const std::string &name) {
  const auto found =
      std::ranges::find(file.bindings, name, &Binding::linkageName);
  return found == file.bindings.end() ? nullptr : &*found;
}

StaleFunctions findStaleFunctions(const BuildComparison &comparison,
                                  const Snapshot &snapshot) {
  const Image &image = comparison.image;
  StaleFunctions stale;
  for (const LoadedFile &file : snapshot.files)
    if (const FileChange *change = comparison.changeOf(file.source)) {
      auto checks = checksOf(image.sourceFiles[file.source]);
      stale[file.source].merge(withCallees(
          change->before, liveIn(image, snapshot, file, change->before),
          [&](const std::string &name) {
            return checks[name] == Check::None ||
                   (checks[name] == Check::Entry &&
                    change->before.symbols.at(name).isOptimised);
          }));
    }
  return stale;
}

void checkFunctions(const BuildComparison &comparison, const Snapshot &snapshot,
                    const StaleFunctions &stale, Objections &objections) {
  FunctionChecker checker(comparison, snapshot, stale, objections);
  for (const LoadedFile &file : snapshot.files)
    if (const FileChange *change = comparison.changeOf(file.source))
      checker.check(file, *change);
}

} // namespace invivo::new_code
