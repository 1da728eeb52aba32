// The system calls that were not carried out, as users hear of them.
#pragma once

#include "capture/image/snapshot.h"
#include "tools/worker/protocol.h"

namespace invivo {

/// Without those that looked for a file which this machine does not have
/// either, and so got Linux's answer.
std::vector<worker::RefusedCall>
withoutTrueAnswers(std::vector<worker::RefusedCall> calls,
                   const Snapshot &snapshot);

/// Each once.
std::vector<std::string> namesOf(const std::vector<worker::RefusedCall> &calls);

/// Such as "system call 'openat' on 'a.conf'".
std::string describeCall(const worker::RefusedCall &call);
std::string remedyFor(const worker::RefusedCall &call);

} // namespace invivo
