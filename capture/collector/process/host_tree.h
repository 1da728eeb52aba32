// The host and all that it starts, which must not outlive an invivo that is
// stopped or killed.
//
// A keeper process stands between us and the host. It adopts orphans, so that
// none is lost from sight, and has a process group of its own, so that it
// survives what kills ours.
#pragma once

#include "typesys/support/subprocess.h"

namespace invivo {

class HostTree {
public:
  /// For processes that were told to end.
  static constexpr std::chrono::seconds gracePeriod{5};

  static Result<HostTree> start(const Subprocess::Options &options);
  HostTree(HostTree &&other) noexcept
      : keeper(std::exchange(other.keeper, 0)), host(other.host),
        socket(std::move(other.socket)) {}
  /// Ends every process of the tree, unless it was released.
  ~HostTree();

  pid_t hostId() const { return host; }
  /// The host, and all that it has started or left running.
  std::vector<pid_t> processes() const;
  /// Readable once the host itself has ended.
  int exitDescriptor() const { return socket.get(); }
  /// Goes to the host alone.
  void signal(int number) const;
  /// The exit status, or 128 plus the signal, as a shell gives it.
  int wait() const;
  /// What the host has left running goes on, as it would without us.
  void release() const;

private:
  HostTree() = default;

  pid_t keeper = 0;
  pid_t host = 0;
  FileDescriptor socket;
};

} // namespace invivo
