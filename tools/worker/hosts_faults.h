// Faults that come of how the host uses the library.
#pragma once

#include "tools/worker/reproducer.h"

namespace invivo::worker {

/// Of the last execution, and quick. Empty where there is no such doubt.
std::string doubtFromHost(Session &session, const Finding &finding,
                          Stack stack);

/// After an execution of the input, which it repeats: whether the host uses a
/// block that it has released itself.
std::string doubtFromRelease(Session &session, MaybeInput input,
                             const Finding &finding);

/// Whether the last execution faulted after the return, in the host's own use
/// of a fuzzed buffer or in a call to which the host passed a pointer into one.
bool isOnFuzzedBufferFromHost(Session &session);

} // namespace invivo::worker
