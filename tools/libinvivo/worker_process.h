// Runs one task in a worker process, and outlives whatever happens to it.
#pragma once

#include "tools/worker/protocol.h"

#include <functional>
#include <mutex>

namespace invivo {

struct WorkerObserver {
  /// About ten times a second, and once at the end. `edges` is libFuzzer's
  /// count. An error ends the worker and the task.
  std::function<Result<>(worker::Status &status, std::uint64_t edges)> onTick;
  std::function<Result<>(worker::Finding)> onFinding;
  /// A file's name, and its content or nothing if it is to go.
  std::function<Result<>(const std::string &,
                         const std::optional<std::string> &)>
      onCorpusChange;
  std::function<void(const worker::Sources &)> onQuickCode;
  std::function<Result<>(const worker::Reply &)> onWaypoints;
  /// If the caller holds one, it is let go while the worker is waited for.
  std::mutex *held = nullptr;
};

/// Returns the last reply: Done, or Unsuitable, which a worker that dies or
/// hangs also amounts to.
Result<worker::Reply> runWorker(worker::Request request,
                                const WorkerObserver &observer);

} // namespace invivo
