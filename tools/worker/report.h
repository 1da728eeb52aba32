// From a faulty execution to a finding and its report.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// For the last execution. Nothing if it did not fault, or only the host gave
/// up. Quick, as most crashes are repeats: the report is left empty.
std::optional<Finding> identifyFault(Session &session);

/// For the last execution, in which any block at fault was watched.
std::string writeReport(Session &session, const Finding &finding);

std::string systemCallName(long number);

} // namespace invivo::worker
