#include "tools/engine/new_code/initialisers.h"

#include "capture/collector/code/function_names.h"

namespace invivo::new_code {
namespace {

/// A hash of the function and all that it calls. Initialisers are compared by
/// content, since their names are only numbers.
std::uint64_t contentOf(const Outline &outline, const std::string &function) {
  std::uint64_t content = 0;
  for (const std::string &name : withCallees(outline, {function}))
    content += outline.symbols.at(name).content;
  return content;
}

/// The variables of this file that those functions use.
Names variablesOf(const Outline &outline, const Names &functions) {
  Names names;
  for (const std::string &function : functions)
    for (const std::string &name : outline.symbols.at(function).uses)
      if (const Symbol *used = outline.definition(name);
          used && used->kind == Symbol::Kind::Variable && !isGuard(name))
        names.insert(name);
  return names;
}

void choose(const FileChange &change, const std::string &function,
            const Names &constructed, Renewal &renewal,
            Objections &objections) {
  const bool isOfVariable = function.starts_with("__cxx_");
  const Names variables = variablesOf(
      change.after,
      isOfVariable ? Names{function} : withCallees(change.after, {function}));
  const bool setsNew = std::ranges::any_of(variables, [&](const auto &name) {
    return renewal.variables.contains(name);
  });
  const bool hasRun =
      isOfVariable ? std::ranges::any_of(variables,
                                         [&](const auto &name) {
                                           return constructed.contains(name);
                                         })
                   : change.before.symbols.contains(function);
  const std::string subject =
      isOfVariable && !variables.empty()
          ? fmt::format("the initialiser of '{}'",
                        demangled(*variables.begin()))
          : fmt::format("the constructor '{}'", demangled(function));
  if (setsNew && !hasRun)
    renewal.initialisers.push_back(function);
  else if (setsNew)
    objections.refusals.insert(subject +
                               " uses a new variable, and has already run");
  else
    objections.warnings.insert(
        fmt::format("{} {}, but the captured state is from before", subject,
                    hasRun ? "has changed" : "is new"));
}

} // namespace

void chooseInitialisers(const BuildComparison &comparison, CodePatch &patch,
                        Objections &objections) {
  // Initialisers are compared across all files, as a variable may move with its
  // initialiser.
  std::set<std::uint64_t> before;
  std::set<std::uint64_t> after;
  for (const auto &[index, source] : patch.sources) {
    const FileChange &change = *comparison.changeOf(index);
    for (const std::string &function : change.before.initialisers)
      before.insert(contentOf(change.before, function));
    for (const std::string &function : change.after.initialisers)
      after.insert(contentOf(change.after, function));
  }
  Names renewed;
  for (const LoadedFile &file : patch.files)
    renewed.insert(file.renewal.variables.begin(),
                   file.renewal.variables.end());
  for (LoadedFile &file : patch.files) {
    const FileChange *change = comparison.changeOf(file.source);
    if (!change || change->hasOnlyMoved())
      continue;
    Names replaced;
    for (const std::string &function : change->before.initialisers)
      if (!after.contains(contentOf(change->before, function)))
        replaced.insert(function);
    const Names constructed = variablesOf(change->before, replaced);
    for (const std::string &function : change->after.initialisers) {
      // Two files can have equal initialisers for static variables of one name,
      // so a new variable's always runs.
      const Names own = variablesOf(change->after, {function});
      const bool isForNew =
          !own.empty() && std::ranges::all_of(own, [&](const auto &name) {
            return file.renewal.variables.contains(name) &&
                   !change->before.definition(name);
          });
      // Of an inline variable, one file's copy is enough.
      const bool isAnothers = std::ranges::any_of(own, [&](const auto &name) {
        return change->after.symbols.at(name).isWeak &&
               !file.renewal.variables.contains(name) && renewed.contains(name);
      });
      if (isAnothers)
        continue;
      if (isForNew || !before.contains(contentOf(change->after, function)))
        choose(*change, function, constructed, file.renewal, objections);
    }
  }
}

} // namespace invivo::new_code
