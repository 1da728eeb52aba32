// Runs one task in a worker process, and outlives whatever happens to it.
#pragma once

#include "tools/protocol/worker_channel.h"

#include <mutex>

namespace invivo {

struct WorkerObserver {
  /// About ten times a second, and once at the end. `edges` is libFuzzer's
  /// count. An error from either of these ends the worker and the task.
  std::function<Result<>(worker::Status &status, std::uint64_t edges)> onTick;
  std::function<Result<>(const worker::Event &)> onEvent;
  /// If the caller holds one, it is let go while the worker is waited for.
  std::mutex *held = nullptr;
};

/// Returns the task's answer, or Unsuitable, as for a worker that dies or
/// hangs.
Result<worker::Message> runWorker(worker::Request request,
                                  const WorkerObserver &observer);

/// runWorker, with whatever the caller adds to it.
using RunRequest =
    std::function<Result<worker::Message>(const worker::Request &)>;

template <class Task> struct Reply : Task::Answer {
  /// Why there is no answer, which is then an empty one.
  std::string obstacle;
  /// The worker was at fault, and not the snapshot.
  bool hasDied = false;
};

template <class Task>
Result<Reply<Task>> ask(const RunRequest &run, const worker::Setup &setup,
                        const Task &task) {
  worker::Message message = INVIVO_TRY(run({setup, task}));
  if (auto *answer = std::get_if<typename Task::Answer>(&message))
    return Reply<Task>{std::move(*answer)};
  const auto &[reason, hasDied] = std::get<worker::Unsuitable>(message);
  return Reply<Task>{{}, reason, hasDied};
}

} // namespace invivo
