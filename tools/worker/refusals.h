// Whether a crash comes of a system call that invivo did not carry out.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

std::string systemCallName(long number);
RefusedCall describeRefusal(const sandbox::Refusal &refusal);
/// Such as "the system call 'openat' on 'a.conf'".
std::string nameRefusal(const sandbox::Refusal &refusal);

/// For the last execution, which has faulted: the first refusal that the fault
/// may need. It needs none if it is the same with those calls granted. Where an
/// answer cannot be made up, it also takes the captured call running clean with
/// the same refusals.
/// Afterwards the last execution is as it was.
std::optional<sandbox::Refusal> findNeededRefusal(Session &session);

} // namespace invivo::worker
