// Keeps executions from main quick: they skip what comes before the input, and
// end early if they take far longer than the captured run.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

class WholeRuns {
public:
  /// `awaitsHang` is as in FuzzTask.
  WholeRuns(Session &session, bool awaitsHang);

  /// For an input that is likely to be mutated.
  void prepareFor(std::string_view input);

  /// Before a new input. What `complete` has allowed holds until then, so that
  /// a fault can be repeated.
  void begin() const { sandbox::Sandbox::boundCall(bound); }
  /// After an execution of the input. If that was cut short, it may be run
  /// again for longer. False if it is still cut short.
  bool complete(std::string_view input);

  /// As for Mutator: an execution with other options has to start from main.
  double commandShare = 1;

private:
  bool isCutShort() const;
  /// Counts are left out, as those of a long loop are all but random.
  bool reachesNewEdge();
  void runWithin(std::uint64_t steps, std::string_view input);
  /// Of the captured input, in any unit.
  double measureCost(std::uint64_t skippedSteps);

  Session &session;
  bool awaitsHang;
  bool usesCheckpoints = false;
  std::uint64_t bound = 0;
  std::uint64_t longBound = 0;
  /// By the executions that were cut short, for each counter.
  std::vector<bool> isReached;
};

} // namespace invivo::worker
