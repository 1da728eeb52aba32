#include "tools/engine/planning/blockers.h"

#include "capture/collector/code/function_names.h"

namespace invivo {
namespace {

std::string remedyFor(const Condition &condition, const std::string &function) {
  using Kind = Condition::Kind;
  const auto &[kind, subject, setter, value] = condition;
  const std::string test = !value ? ""
                           : *value < 256
                               ? fmt::format(" against {}", *value)
                               : fmt::format(" against {:#x}", *value);
  switch (kind) {
  case Kind::Allocation:
    return "it tests an allocation; give --fail-allocations";
  case Kind::Environment:
    return fmt::format("it tests the variable {}; set that for the capture",
                       subject);
  case Kind::Text:
    return fmt::format(
        "it looks for the text '{}'; give a seed or a --dict word that has it",
        subject);
  case Kind::Setting:
    return fmt::format(
        "it tests what '{}' sets{}; capture a host that calls that first",
        qualifiedName(setter), test.empty() ? "" : "," + test);
  case Kind::State:
    return fmt::format("it tests the state in '{}'{}; give a seed or a host "
                       "that leads to another",
                       demangled(subject), test);
  case Kind::Parameter:
    return fmt::format("it tests argument {} of '{}'{}; give a seed or a host "
                       "that passes another",
                       subject, function, test);
  case Kind::Result:
    return fmt::format(
        "it tests the result of '{}'{}; give a seed that leads to another",
        qualifiedName(subject), test);
  case Kind::Data:
    break;
  }
  return fmt::format(
      "it tests data{}; give a seed that uses this part of the format", test);
}

std::string remedyForUncalled(const DefinedFunction &function,
                              const std::vector<DroppedDriver> &dropped) {
  const auto driver = std::ranges::find(
      dropped, demangled(function.linkageName), &DroppedDriver::function);
  if (driver != dropped.end())
    return fmt::format("it has no driver, as {}; capture a host that calls it",
                       driver->reason);
  return "nothing calls it by name; give a seed or a host that chooses it, or "
         "name it with --synthesize";
}

} // namespace

std::string findRemedy(synthesis::Catalog &catalog, const Branch &branch,
                       const std::vector<DroppedDriver> &dropped) {
  const std::vector<SourceFile> &sources = catalog.image.sourceFiles;
  const DefinedFunction *nearest = nullptr;
  std::size_t source = 0;
  for (std::size_t i = 0; i < sources.size(); ++i)
    for (const DefinedFunction &function : sources[i].functions)
      if (function.file == branch.file && function.line <= branch.line &&
          (!nearest || function.line > nearest->line) &&
          qualifiedName(function.linkageName) == branch.function) {
        nearest = &function;
        source = i;
      }
  if (!nearest)
    return {};
  return branch.isEntry() ? remedyForUncalled(*nearest, dropped)
                          : remedyFor(catalog.program.conditionAt(
                                          source, nearest->linkageName,
                                          branch.line, branch.target),
                                      branch.function);
}

} // namespace invivo
