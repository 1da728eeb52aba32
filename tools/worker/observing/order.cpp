// Whether a schedule is worth its place in the input.
#include "tools/worker/observing/observe.h"

namespace invivo::worker {

bool dependsOnOrder(Trial &trial, const Field &schedule) {
  if (trial.runUnchanged({}).hasFaulted())
    return false;
  if (trial.session.execution.hasSwitched)
    return true;
  // These switch most often.
  return std::ranges::any_of(std::array{4, 8, 12}, [&](int number) {
    return !trial.isAlikeInLibrary(trial.run(
        schedule, encodeNumber(schedule, 0), encodeNumber(schedule, number)));
  });
}

} // namespace invivo::worker
