#include "tools/engine/store/corpus.h"

#include "tools/protocol/worker_channel.h"
#include "typesys/support/sha1.h"

namespace invivo {

Result<std::size_t> storeWaypoints(const worker::WaypointReport &report,
                                   const std::string &snapshot,
                                   WaypointLedger::ByDomain &seen,
                                   WaypointLedger &ledger, Corpus &corpus) {
  std::size_t added = 0;
  for (const std::string &input : report.inputs)
    if (INVIVO_TRY(corpus.add(input))) {
      ledger.onlyWaypoints.insert(sha1Of(input));
      ++added;
    }
  Names released;
  for (const auto &[name, reported] : report.domains) {
    WaypointLedger::Domain &domain = ledger.domains[name];
    const auto isThere = [&](const std::string &input) {
      return corpus.names().contains(input);
    };
    if (!isThere(domain.best.input) ||
        (reported.best.rank >= domain.best.rank &&
         isThere(reported.best.input)))
      released.insert(std::exchange(domain.best, reported.best).input);
    Names &held = domain.held[snapshot];
    Names &own = seen[name];
    // Release old waypoints only if all new ones are there: of two equal
    // inputs, two slices can each drop the one that the other keeps.
    if (report.isComplete && std::ranges::all_of(reported.names, isThere))
      for (const std::string &input : std::exchange(own, {})) {
        held.erase(input);
        released.insert(input);
      }
    for (Names *names : {&held, &own})
      names->insert(reported.names.begin(), reported.names.end());
  }
  for (const std::string &name : released)
    if (!ledger.isHeld(name) && ledger.onlyWaypoints.erase(name) > 0)
      corpus.remove(name);
  return added;
}

} // namespace invivo
