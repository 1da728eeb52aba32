// Answers the kernel's notifications of the hosts' file system calls, and tells
// the recorder. It has a thread of its own, since a host that is being saved
// opens files too.
#pragma once

#include "capture/collector/file_recorder.h"

struct seccomp_notif;

namespace invivo {

class FileWatcher {
public:
  explicit FileWatcher(FileRecorder &recorder);
  ~FileWatcher() { stop(); }

  void add(FileDescriptor listener);

  /// With no listener, a watched process's calls would fail. So any that
  /// outlive the host are left to a process that lets their calls pass, and
  /// ends with the last of them.
  void stop();

private:
  void watch(const std::stop_token &stop);
  void note(const seccomp_notif &call);

  FileRecorder &recorder;
  FileDescriptor events;
  FileDescriptor wakeUp;
  std::mutex mutex;
  std::map<int, FileDescriptor> listeners;
  std::jthread thread;
};

} // namespace invivo
