// Traces a process from its first snapshot on, or from its start where points
// are discovered. Tells the recorders of the paths that it uses and of what
// goes through its pipes and sockets, holds its threads for a snapshot, and
// notes how it ends.
//
// By ptrace, not seccomp notification. A signal interrupts the wait for a
// notification's answer, so calls such as stat fail with EINTR, and a filter
// also binds the process's children, even after the collector has gone.
#pragma once

#include "capture/collector/activity/activity_recorder.h"
#include "capture/collector/files/file_recorder.h"
#include "capture/collector/process/host_endings.h"

#include <atomic>
#include <list>
#include <thread>

namespace invivo {

class FileWatcher {
public:
  /// After a process's last snapshot. Each traced call takes far longer, and no
  /// execution is likely to get further.
  static constexpr std::uint64_t mostCalls = 200'000;

  FileWatcher(FileRecorder &recorder, ActivityRecorder &activity,
              HostEndings &endings)
      : recorder(recorder), activity(activity), endings(endings) {}
  ~FileWatcher() { stop(); }

  /// While the process waits.
  void watch(int processId);

  /// Lets go of the processes that are still running.
  void stop();

private:
  /// A thread for each process: only the one that attached may trace, and its
  /// end lets go.
  struct Watch {
    int processId = 0;
    std::atomic<std::uint64_t> calls = 0;
    std::atomic<bool> isOver = false;
    std::thread thread;
  };

  FileRecorder &recorder;
  ActivityRecorder &activity;
  HostEndings &endings;
  std::list<Watch> watches;
};

} // namespace invivo
