// Learns from the hosts' real calls how the library is used.
#include "tools/engine/jobs/campaign/stages.h"

namespace invivo::campaign {
namespace {

/// One run of each program before a second of any.
std::vector<synthesis::Basis> chooseStarts(State &state) {
  constexpr std::size_t mostStarts = 48;
  std::map<std::string, unsigned> runs;
  std::multimap<unsigned, synthesis::Basis> byRound;
  for (synthesis::Catalog &catalog : state.catalogs)
    for (const synthesis::Basis &basis : basesIn(catalog))
      if (basis.isStart() && !catalog.image.project.deathTests.contains(
                                 basis.state().process.processId))
        byRound.emplace(runs[basis.state().modules.front().path]++, basis);
  std::vector<synthesis::Basis> starts;
  for (const auto &[round, basis] : byRound)
    if (starts.size() < mostStarts)
      starts.push_back(basis);
  return starts;
}

} // namespace

Result<synthesis::Protocol> learnProtocol(Runner &runner,
                                          const FuzzedPoint &point) {
  State &state = runner.state;
  synthesis::Protocol protocol;
  for (const synthesis::Basis &basis : chooseStarts(state)) {
    if (state.isStopping())
      return interrupted();
    synthesis::Drivers drivers =
        basis.catalog
            ->draft(basis.state(),
                    [](const DefinedFunction &) { return false; })
            .drivers;
    if (drivers.all.empty())
      continue;
    Target target = point.targets.front();
    target.image = &basis.catalog->image;
    target.plan.imageId = target.image->id;
    target.plan.snapshot = basis.snapshot;
    target.plan.drivers = std::make_shared<synthesis::Drivers>(
        withoutUnusedTypes(std::move(drivers)));
    // A run that cannot be watched teaches nothing, and its calls are still
    // fuzzed.
    protocol.add(
        INVIVO_TRY(ask(runner.on(point, target), state.setupFor(target),
                       worker::LearnProtocolTask()))
            .protocol);
  }
  return protocol;
}

} // namespace invivo::campaign
