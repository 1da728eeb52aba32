// Turns a point's types into the places that the runtime compares.
#pragma once

#include "capture/collector/process/process_memory.h"
#include "capture/runtime/protocol.h"
#include "typesys/inputs/layout.h"
#include "typesys/types/signature.h"

namespace invivo {

/// The state is the arguments, and the start of each struct that one points to.
protocol::CallFilter planState(const Signature &signature);

/// Makes the layout's first field the data, and what is fuzzed no part of the
/// state.
void planData(const Layout &layout, protocol::CallFilter &filter);

/// Adds the small variables of the point's file to the state, and their values
/// in the snapshot to `traits`.
void addGlobals(const Snapshot &snapshot, const ProcessMemory &memory,
                protocol::CallFilter &filter, protocol::Traits &traits);

} // namespace invivo
