// What /proc shows of a process that waits to be saved.
#pragma once

#include "capture/image/surroundings.h"
#include "typesys/support/files.h"

namespace invivo {

/// While the calling thread waits: a forked child shares file offsets.
ProcessState readProcessState(int processId);

/// Fills in the ids, limits and names.
void describeSystem(int processId, Surroundings &surroundings);

/// A line of /proc/ID/status as a number, or 0.
std::uint32_t readStatusField(int id, std::string_view name, int base = 10);

/// Whether the thread may not read what we may, as it is another user's.
/// `folder` is what a relative path starts from.
bool isDeniedTo(int thread, const Path &folder, const std::string &path);

/// The path of its executable.
std::string programOf(int processId);

} // namespace invivo
