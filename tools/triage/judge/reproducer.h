// Reproduces an input's finding, by whichever runs its kind needs. After a
// success, the last execution is the one to report.
#pragma once

#include "tools/triage/judge/leaks.h"
#include "tools/triage/judge/varied_runs.h"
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

  /// Of the last arithmetic that was found for what it decides; or empty.
  std::string decision;

private:
  using Choice = VariedRuns::Choice;

  std::optional<Finding> findCrash(MaybeInput input);
  /// Among the places that the last execution has noted.
  std::optional<Finding> chooseUndefined(std::string_view input,
                                         const Choice &isWanted);
  std::optional<Finding> chooseVaried(std::string_view input,
                                      VariedRuns::Subject subject,
                                      const Choice &isWanted);
  std::optional<Finding> findSilent(std::string_view input,
                                    const Choice &isWanted);
  std::optional<Finding> explain(std::string_view input, Finding crash);

  Session &session;
  std::optional<LeakFinder> leakFinder;
};

} // namespace invivo::worker
