// Offers one call to the collector. The process forks, so that other threads
// cannot change what is being saved; the calling thread waits for the child, so
// that the host never sees it.
#pragma once

#include "capture/objects/file_table.h"
#include "capture/runtime/protocol.h"

namespace invivo::runtime {

struct ArmedSlot {
  FileTable *table;
  protocol::Arming arming;
};

/// Returns whether the collector may want further calls.
bool offerSnapshot(const Registers &registers, const ArmedSlot &slot,
                   const Address &firstTable);

} // namespace invivo::runtime
