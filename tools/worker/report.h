// The report of a finding.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// For the last execution, in which any block at fault was watched.
std::string writeReport(Session &session, const Finding &finding);

} // namespace invivo::worker
