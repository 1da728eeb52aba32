#include "tools/model/stored_schedule.h"

namespace invivo {

bool WaypointLedger::isHeld(const std::string &name) const {
  for (const auto &[domainName, domain] : domains) {
    if (domain.best.input == name)
      return true;
    for (const auto &[snapshot, names] : domain.held)
      if (names.contains(name))
        return true;
  }
  return false;
}

WaypointLedger::ByDomain
WaypointLedger::heldBy(const std::string &snapshot) const {
  ByDomain seen;
  for (const auto &[name, domain] : domains)
    if (const auto own = domain.held.find(snapshot); own != domain.held.end())
      seen[name] = own->second;
  return seen;
}

Lines StoredSchedule::reached() const {
  Lines lines = captured;
  for (const auto &[name, point] : points)
    mergeLines(lines, point.newLines);
  return lines;
}

} // namespace invivo
