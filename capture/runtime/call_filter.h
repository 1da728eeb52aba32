// Tells calls of a point apart inside the host, so that only one that differs
// from the earlier ones costs a word with the collector.
//
// It makes no system call once it is set up, as the process is being traced,
// and reads only memory that it knows to be mapped.
#pragma once

#include "capture/runtime/protocol.h"

namespace invivo::runtime {

struct ArmedSlot;

/// False for a call that is not worth offering.
bool passesFilter(const Registers &registers, const ArmedSlot &slot);

/// Keeps `filter` for the point's later calls, and describes this one by it.
protocol::Traits describeCall(const Registers &registers, const ArmedSlot &slot,
                              const protocol::CallFilter &filter);

/// Looks up the callers, which may wait for the loader's lock.
void learnCallers(const Registers &registers);

} // namespace invivo::runtime
