#include "tools/worker/fuzzing/tier_up.h"

#include "tools/triage/judge/verdict.h"

namespace invivo::worker {
namespace {

/// A new slice costs more than a few slow executions do.
constexpr std::uint64_t leastShareOfQuickRuns = 16;
/// Roughly, an execution of quick code takes as long as this many steps beside
/// its own, and optimising a byte of bitcode as long as that many.
constexpr std::uint64_t stepsOfExecution = 2000;
constexpr std::uint64_t stepsOfByte = 20;

} // namespace

void TierUp::announce() {
  if (session.quickSources.size() == announced)
    return;
  announced = session.quickSources.size();
  bitcodeSize = 0;
  for (const std::uint32_t source : session.quickSources)
    bitcodeSize += session.image.sourceFiles[source].bitcode.size();
  send(RanQuickCode{session.quickSources});
}

bool TierUp::isDue(std::uint64_t executions) {
  if (std::exchange(quickRuns, session.quickRuns) == session.quickRuns)
    return false;
  announce();
  steps += stepsOfExecution + session.continuation.stepsOfCall() +
           session.continuation.stepsAfterCall();
  if (quickRuns * leastShareOfQuickRuns < executions)
    return false;
  // With --runs there is no clock, so switch once quick code has cost about as
  // much as optimising it will.
  return session.setup.mustRepeat
             ? status.hasLoaded && steps > stepsOfByte * bitcodeSize
             : status.hasBetterCode.load();
}

} // namespace invivo::worker
