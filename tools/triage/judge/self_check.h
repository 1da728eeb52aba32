// Before a snapshot is fuzzed: does its own call replay as it really ran?
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

struct Objection {
  std::string reason;
  /// If the fault is the real run's too.
  std::optional<Finding> finding;
};

/// Of the last execution, which was of the unchanged call.
std::optional<Objection> objectToReplay(Session &session);

/// Runs the unchanged call twice.
std::optional<Objection> checkSnapshot(Session &session);

} // namespace invivo::worker
