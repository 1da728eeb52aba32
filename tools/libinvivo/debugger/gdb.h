// Runs a replay's finding again under gdb, on this process's terminal.
#pragma once

#include "tools/libinvivo/replay.h"

namespace invivo {

/// Before the work of a replay.
Result<> checkGdb();

/// `result` has a finding. Returns once the user has left gdb.
/// `streams` are as in Subprocess::Options::descriptors.
Result<> debugInGdb(const ReplayResult &result, std::map<int, int> streams);

} // namespace invivo
