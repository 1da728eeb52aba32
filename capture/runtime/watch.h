// Has the kernel tell the collector of this process's file system calls. That
// starts at a process's first snapshot, so that the shells and build tools
// around it, and its own earlier work, run untouched.
#pragma once

#include "capture/runtime/channel.h"

namespace invivo::runtime {

/// Sends a WatchState, and the listener if there is a new one.
void startWatch(const Channel &channel);

} // namespace invivo::runtime
