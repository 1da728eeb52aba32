// When a slice that runs quick code should make way for one on optimised code.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

class TierUp {
public:
  TierUp(const Session &session, const Status &status)
      : session(session), status(status) {}

  /// Before each execution, with the number that the slice has made.
  bool isDue(std::uint64_t executions);
  /// Tells the engine of the quick code that has run, if there is news.
  void announce();

private:
  const Session &session;
  const Status &status;
  std::size_t announced = 0;
  std::uint64_t bitcodeSize = 0;
  std::uint64_t quickRuns = 0;
  std::uint64_t steps = 0;
};

} // namespace invivo::worker
