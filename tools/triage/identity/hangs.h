// A timeout can strike on any line, so a hang is identified by its loop.
#pragma once

#include "tools/session/session.h"
#include "tools/triage/identity/identity.h"

namespace invivo::worker {

/// For the fault of the last execution.
inline Identity identityIn(const Session &session) {
  return {session.execution.fault, session.files,
          session.plan.point.linkageName};
}

struct FaultStack {
  std::vector<const Frame *> frames;
  /// For a timeout. In code with line flags, the frames then start at the loop.
  /// Other code only shows a function.
  std::optional<Loop> loop;
};

/// Of the last execution.
FaultStack readFaultStack(Session &session);

bool isWithin(const Loop &loop, Stack stack);

} // namespace invivo::worker
