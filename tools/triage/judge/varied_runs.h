// Finds uses of uninitialised memory, and undefined arithmetic whose result
// matters, by the pairs of runs that sandbox::Variations compares.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

class VariedRuns {
public:
  using Subject = sandbox::Variation::Subject;
  /// Makes one execution, with the traps that it is given.
  using Run = std::function<void(sandbox::Traps)>;
  using Choice = std::function<bool(const Finding &)>;

  VariedRuns(Session &session, Run run);
  /// With no input, of the unchanged call.
  VariedRuns(Session &session, std::optional<std::string_view> input);
  ~VariedRuns();
  VariedRuns(const VariedRuns &) = delete;
  VariedRuns &operator=(const VariedRuns &) = delete;

  /// The first that is wanted, whose execution is then the last. What the
  /// earlier ones come of stays in Session::spared, unless there is none.
  std::optional<Finding> find(Subject subject, const Choice &isWanted);

  /// After an execution that has ended at a use: makes one that varies no more
  /// than that needs, so that Variations::origin is what the value comes from.
  /// Returns what to spare for it, or nothing if the use does not repeat.
  std::optional<sandbox::SparedBytes> findOrigin();

  /// Of the arithmetic that `find` gave: what its result decides, and where.
  std::string decision;

private:
  bool differs(const sandbox::Variation &variation);
  std::optional<sandbox::SparedBytes> excuseUse();
  bool findsUse(Subject subject, std::vector<sandbox::SparedBytes> &excused);
  std::optional<Finding> blameOperation(sandbox::SparedBytes &origin);

  Session &session;
  Run run;
  std::uint64_t nativeChecksLeft;
};

} // namespace invivo::worker
