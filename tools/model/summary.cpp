#include "tools/model/summary.h"

#include "typesys/support/text.h"
#include "typesys/synthesis/drivers.h"

namespace invivo {

std::string PointSummary::describeInputs() const {
  if (isSynthesized)
    return invents ? "synthesized calls with invented objects"
                   : "synthesized calls";
  return joined(constraints.empty() ? fuzzed : constraints);
}

void Omission::sort(std::vector<Omission> &omissions) {
  std::ranges::sort(omissions, [](const Omission &one, const Omission &other) {
    return std::tie(other.lines, one.function) <
           std::tie(one.lines, other.function);
  });
}

void DomainSummary::offer(const Record &own, const std::string &function,
                          const Path &corpus) {
  if (own.input.empty() || (own.rank <= rank && !input.empty()))
    return;
  *this = {own, function};
  input = corpus / own.input;
}

void Summary::addRefusal(const RefusedCall &added) {
  constexpr std::size_t mostListed = 64;
  const auto keyOf = [](const RefusedCall &one) {
    return std::tie(one.name, one.path, one.point);
  };
  if (const auto same = std::ranges::find(refusals, keyOf(added), keyOf);
      same != refusals.end())
    same->executions += added.executions;
  else
    refusals.push_back(added);
  std::ranges::sort(refusals, [&](const auto &one, const auto &other) {
    return std::pair(other.executions, keyOf(one)) <
           std::pair(one.executions, keyOf(other));
  });
  refusals.resize(std::min(refusals.size(), mostListed));
}

void Summary::dropSettledDoubts() {
  for (const auto *list : {&findings, &accepted})
    for (const SavedFinding &real : *list)
      std::erase_if(doubtful, [&](const SavedFinding &doubted) {
        return real.isAt(doubted) || real.ownIds().contains(doubted.id);
      });
}

std::string Summary::describeDrivers() const {
  return fmt::format(
      "{} tried, {} kept ({} with invented objects), {} dropped",
      keptDrivers.size() + droppedDrivers.size(), keptDrivers.size(),
      std::ranges::count(keptDrivers, true, &KeptDriver::invents),
      droppedDrivers.size());
}

std::vector<std::vector<SavedFinding>> Summary::groupDoubts() const {
  std::map<std::string, std::vector<SavedFinding>> byRule;
  for (const SavedFinding &crash : doubtful)
    byRule[crash.verdict.rule].push_back(crash);
  std::vector<std::vector<SavedFinding>> groups;
  groups.reserve(byRule.size());
  for (auto &[rule, group] : byRule)
    groups.push_back(std::move(group));
  std::ranges::sort(groups, {}, [](const auto &group) {
    return std::pair(~group.size(), group.front().verdict.rule);
  });
  return groups;
}

std::string Summary::describePassedOver() const {
  std::vector<std::string> counts;
  for (const auto &[rule, executions] : passedOver)
    counts.push_back(
        fmt::format("{} ({})", rule, counted(executions, "execution")));
  return counts.empty() ? "" : "Passed over: " + joined(counts);
}

bool PointSummary::hasFound(const SavedFinding &finding) const {
  return !invents && isSynthesized == !finding.synthesizedCall.empty() &&
         (function == finding.point ||
          (isSynthesized && function == synthesis::automatic));
}

std::vector<SavedFinding> Summary::allFindings() const {
  std::vector<SavedFinding> all = findings;
  for (const auto *list : {&accepted, &doubtful})
    all.insert(all.end(), list->begin(), list->end());
  return all;
}

} // namespace invivo
