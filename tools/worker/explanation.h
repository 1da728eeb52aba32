// A finding's report. Only here are the doubts looked into that take further
// executions.
#pragma once

#include "tools/worker/report.h"
#include "tools/worker/reproducer.h"

namespace invivo::worker {

/// For the finding of the last execution: sets its report, and any doubt. False
/// if it does not happen again.
bool explain(Session &session, Reproducer &reproducer, Finding &finding,
             Context context);

} // namespace invivo::worker
