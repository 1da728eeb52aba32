// Shares the work between executions that end at the return and those that go
// on, by steps and so repeatably.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

class Distances {
public:
  explicit Distances(Session &session) : session(session) {}

  /// Returns whether it stopped short of the plan. Until the starting inputs
  /// have been loaded, none does.
  bool run(std::string_view input, bool hasLoaded);

private:
  Session &session;
  double shortCredit = 0;
};

} // namespace invivo::worker
