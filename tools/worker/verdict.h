// Whether a fault is a finding, of which kind, where, and how far to trust it.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// For the last execution. Nothing if it did not fault, or only the host gave
/// up. Quick, as most crashes are repeats: the report is left empty.
/// `hostsFault` is a doubt that the caller knows of.
std::optional<Finding> identifyFault(Session &session,
                                     const std::string &hostsFault = "");

/// Of the last execution's fault: one that the real run could have had without
/// crashing.
bool isMemoryError(const Finding &finding);

/// Of the same: an assertion in the point's own body.
bool isAssertionOfPoint(const Session &session, const Finding &finding);

/// For an execution with no finding.
std::string describeEnding();

/// Whether or not that is a finding.
bool hasRunOutOfTime();

/// It waited in vain, or needed what the sandbox lacks.
bool isUnfinished();
/// The same, but for a host that waits after the return, as a server does.
bool isCutShort();

} // namespace invivo::worker
