// Reads what a traced system call does with sockets, threads and children.
#pragma once

#include "capture/collector/activity/activity_recorder.h"

namespace invivo {

struct TracedCall {
  int process = 0;
  int thread = 0;
  long number = -1;
  std::array<std::uint64_t, 6> arguments{};
  Address stackPointer = 0;
};

/// The address that bind or connect is given; empty for any other call.
std::string addressGivenTo(const TracedCall &call);

void noteEntry(const TracedCall &call, ActivityRecorder &recorder);
/// `result` is -errno for a failure.
void noteExit(const TracedCall &call, long result, ActivityRecorder &recorder);

} // namespace invivo
