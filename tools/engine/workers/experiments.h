// Worker requests that campaigns and replays share, so that the two agree.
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

/// A phrase that follows the word "executions" in a message.
std::string describeUntil(const Until &until);

/// The refused calls to show, with environment values redacted. A call on a
/// path that this machine lacks too is left out, since Linux would have
/// answered the same.
std::vector<RefusedCall> refusalsToShow(std::vector<RefusedCall> calls,
                                        const Image &image,
                                        const Snapshot &snapshot);

} // namespace invivo
