// The guest's kernel. Nothing here reaches the real one on the guest's behalf.
//
// Calls about time, randomness, ids and anonymous memory get fixed answers, and
// writes are swallowed. All others fail as a kernel could fail them, and are
// noted, so that a crash which follows is not taken at face value.
#pragma once

#include "capture/image/machine_state.h"

namespace invivo::sandbox {

struct GuestIdentity {
  long processId = 0;
  long threadId = 0;
  long userId = 0;
  long groupId = 0;
  std::uint64_t realNanoseconds = 0;
  std::uint64_t monotonicNanoseconds = 0;
  const SignalState *signals = nullptr;
};

inline constinit GuestIdentity identity;

/// Before each execution.
void resetKernel();

/// Returns the result or -errno, or ends the execution.
long serveSystemCall(long number, const std::array<long long, 6> &arguments);

} // namespace invivo::sandbox
