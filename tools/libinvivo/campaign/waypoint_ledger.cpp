#include "tools/libinvivo/campaign/waypoint_ledger.h"

#include "tools/worker/protocol.h"

namespace invivo::campaign {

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

WaypointLedger::Seen WaypointLedger::heldBy(const std::string &snapshot) const {
  Seen seen;
  for (const auto &[name, domain] : domains)
    if (const auto own = domain.held.find(snapshot); own != domain.held.end())
      seen[name] = own->second;
  return seen;
}

Result<std::size_t> WaypointLedger::apply(const worker::WaypointReport &report,
                                          const std::string &snapshot,
                                          Seen &seen, Corpus &corpus) {
  std::size_t added = 0;
  for (const std::string &input : report.inputs)
    if (INVIVO_TRY(corpus.add(input))) {
      onlyWaypoints.insert(worker::sha1Of(input));
      ++added;
    }
  Names released;
  for (const auto &[name, reported] : report.domains) {
    Domain &domain = domains[name];
    const auto isThere = [&](const std::string &input) {
      return corpus.names().contains(input);
    };
    if (!isThere(domain.best.input) ||
        (reported.best.rank >= domain.best.rank &&
         isThere(reported.best.input)))
      released.insert(std::exchange(domain.best, reported.best).input);
    Names &held = domain.held[snapshot];
    Names &own = seen[name];
    // Two turns can each prefer the one of two equals that the other drops.
    if (report.isComplete && std::ranges::all_of(reported.names, isThere))
      for (const std::string &input : std::exchange(own, {})) {
        held.erase(input);
        released.insert(input);
      }
    for (Names *names : {&held, &own})
      names->insert(reported.names.begin(), reported.names.end());
  }
  for (const std::string &name : released)
    if (!isHeld(name) && onlyWaypoints.erase(name) > 0)
      corpus.remove(name);
  return added;
}

void WaypointLedger::release(const std::string &name, Corpus &corpus) {
  if (isHeld(name))
    onlyWaypoints.insert(name);
  else
    corpus.remove(name);
}

} // namespace invivo::campaign
