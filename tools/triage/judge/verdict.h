// Where a crash becomes a finding: which kind it is, where, and whether it is
// the library's fault. The quick doubts are raised here, and weighing.h has the
// rest.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

/// For the last execution. Nothing if it did not fault, or if only the host
/// gave up. It is quick, as most crashes are repeats. `hostsFault` is a doubt
/// that the caller already knows of.
std::optional<Finding> identifyFault(Session &session,
                                     const std::string &hostsFault = "");

/// Whether the last execution failed an assertion in the point's own body.
bool isAssertionOfPoint(const Session &session, const Finding &finding);

/// For an execution with no finding.
std::string describeEnding(const Session &session);

} // namespace invivo::worker
