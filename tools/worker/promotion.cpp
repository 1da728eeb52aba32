#include "tools/worker/promotion.h"

#include "tools/worker/tasks.h"

namespace invivo::worker {
namespace {

/// A new turn costs more than a few slow executions do.
constexpr std::uint64_t leastShareOfQuickRuns = 16;
/// Roughly, an execution of quick code takes as long as this many steps beside
/// its own, and optimising a byte of bitcode as long as that many.
constexpr std::uint64_t stepsOfExecution = 2000;
constexpr std::uint64_t stepsOfByte = 20;

} // namespace

void Promotion::announce() {
  if (session.quickSources.size() == announced)
    return;
  announced = session.quickSources.size();
  bitcodeSize = 0;
  for (const std::uint32_t source : session.quickSources)
    bitcodeSize += session.image.sourceFiles[source].bitcode.size();
  send({.kind = Reply::Kind::RanQuickCode, .sources = session.quickSources});
}

bool Promotion::isDue(std::uint64_t executions) {
  if (std::exchange(quickRuns, session.quickRuns) == session.quickRuns)
    return false;
  announce();
  steps += stepsOfExecution + sandbox::continuation.stepsOfCall() +
           sandbox::continuation.stepsAfterCall();
  if (quickRuns * leastShareOfQuickRuns < executions)
    return false;
  // Without a clock: once the wait for the compiler would have paid.
  return session.request.mustRepeat
             ? status.hasLoaded && steps > stepsOfByte * bitcodeSize
             : status.hasBetterCode.load();
}

} // namespace invivo::worker
