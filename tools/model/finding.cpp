#include "tools/model/finding.h"

namespace invivo {

std::set<std::string> Finding::ownIds() const {
  std::set<std::string> ids = {id};
  for (const Alias &alias : aliases)
    if (!alias.isShared)
      ids.insert(alias.id);
  return ids;
}

bool Finding::adoptId(const std::string &alias) {
  const auto found = std::ranges::find(aliases, alias, &Alias::id);
  if (found == aliases.end())
    return false;
  *found = {std::exchange(id, std::string(alias))};
  return true;
}

bool Finding::isSameBug(const Finding &other) const {
  const std::set<std::string> others = other.ownIds();
  return others.contains(id) || ownIds().contains(other.id) ||
         std::ranges::any_of(aliases, [&](const Alias &alias) {
           return alias.isCause && others.contains(alias.id);
         });
}

std::string Finding::acceptanceIn(const Acceptances &accepted) const {
  for (const std::string &own : ownIds())
    if (!isDoubtful() && accepted.contains(own))
      return accepted.at(own);
  return {};
}

std::string titleOf(const Finding &finding, const std::string &place) {
  return fmt::format(
      "{} in {}{}{}{}", finding.kind, finding.function,
      place.empty() ? "" : " at ", place,
      finding.failingAllocation == 0 ? "" : " after a failed allocation");
}

const char *verbOf(CallStack::Event event) {
  return event == CallStack::Event::Freed       ? "freed"
         : event == CallStack::Event::Allocated ? "allocated"
                                                : "previously allocated";
}

std::string titleOf(const CallStack &stack, const Finding &finding) {
  using Event = CallStack::Event;
  if (stack.event == Event::Fault)
    return {};
  if (stack.event == Event::FailedAllocation)
    return fmt::format("Allocation {} of the execution was made to fail, here",
                       finding.failingAllocation);
  return fmt::format("{} {}", verbOf(stack.event),
                     stack.isBeforeCapture ? "before the capture, by" : "here");
}

std::vector<std::string> findIdleAcceptances(const Acceptances &accepted,
                                             const std::set<std::string> &ids) {
  std::vector<std::string> warnings;
  for (const auto &[id, reason] : accepted)
    if (!ids.contains(id))
      warnings.push_back(fmt::format("warning: the accepted ID '{}' matches no "
                                     "finding; correct it, or remove "
                                     "its [[accept]] if that bug is fixed",
                                     id));
  return warnings;
}

} // namespace invivo
