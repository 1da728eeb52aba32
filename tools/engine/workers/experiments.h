// Questions that a campaign and a replay both ask here, so that the two agree.
#pragma once

#include "capture/image/image.h"
#include "tools/engine/workers/worker_process.h"

namespace invivo {

using ReplayReply = Reply<worker::ReplayTask>;

/// One input's finding and crash, from fresh workers.
Result<ReplayReply> examine(const RunRequest &run, worker::Setup setup,
                            const worker::ReplayTask &task);

/// Where a snapshot's executions end. A worker only chooses that for "auto",
/// which is the default; otherwise the answer has no reason.
Result<Reply<worker::CalibrateTask>> chooseUntil(const RunRequest &run,
                                                 worker::Setup setup,
                                                 std::optional<UntilKind> kind,
                                                 worker::CalibrateTask task);

/// To follow "executions".
std::string describeUntil(const Until &until);

/// Those to tell the user of, with the environment's values taken out. A call
/// that looked for a file which this machine lacks too has had Linux's own
/// answer.
std::vector<RefusedCall> refusalsToShow(std::vector<RefusedCall> calls,
                                        const Image &image,
                                        const Snapshot &snapshot);

} // namespace invivo
