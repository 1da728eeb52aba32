// Reproduces an input's finding, by whichever runs its kind needs. After a
// success, the last execution is the one to report.
#pragma once

#include "tools/triage/judge/leaks.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {

class Reproducer {
public:
  explicit Reproducer(Session &session) : session(session) {}

  /// Looks for any kind of finding. Resets `input` if it stands for the
  /// captured call, and only the unchanged call has the fault.
  std::optional<Finding> find(MaybeInput &input);

  /// Looks only for a finding of the model's kind, though it may meet a crash.
  std::optional<Finding> findLike(const Finding &model, MaybeInput input);

  std::optional<Finding> findUndefined(std::string_view input, Address place);
  LeakFinder &leaks();

private:
  std::optional<Finding> findCrash(MaybeInput input);
  /// Among the last execution's undefined operations.
  std::optional<Finding>
  chooseUndefined(std::string_view input,
                  const std::function<bool(const Finding &)> &isWanted);

  Session &session;
  std::optional<LeakFinder> leakFinder;
};

} // namespace invivo::worker
