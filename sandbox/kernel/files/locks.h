// flock's locks, and fcntl's. No other process holds any, but two opens of one
// file keep each other out.
#pragma once

#include "sandbox/kernel/files/descriptors.h"

namespace invivo::sandbox {

long lockWholeFile(const Call &call);
/// For the commands of fcntl that are about locks.
long lockRange(OpenFile &file, int command, struct flock &request);

/// When one of its descriptors has been closed.
void releaseLocks(const OpenFile &file);

} // namespace invivo::sandbox
