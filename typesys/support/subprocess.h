// A child process that can be polled for, and that is never left behind.
#pragma once

#include "typesys/support/files.h"

#include <sys/types.h>

#include <chrono>
#include <map>
#include <vector>

namespace invivo {

class Subprocess {
public:
  struct Options {
    /// The program is looked up in PATH.
    std::vector<std::string> command;
    /// Set on top of this process's environment.
    std::map<std::string, std::string> environment;
    /// The child's descriptor, and ours that it becomes a copy of.
    std::map<int, int> descriptors;
    /// Empty for ours.
    Path workingFolder;
  };

  static Result<Subprocess> start(const Options &options);
  Subprocess(Subprocess &&other) noexcept
      : process(std::exchange(other.process, 0)),
        exited(std::move(other.exited)) {}
  /// Kills a child that was not waited for.
  ~Subprocess();

  pid_t id() const { return process; }
  /// Readable once the child has ended.
  int exitDescriptor() const { return exited.get(); }
  /// What it has used so far.
  double processorSeconds() const;
  void signal(int number) const;
  /// The exit status, or 128 plus the signal, as a shell gives it.
  int wait();

private:
  explicit Subprocess(pid_t id);

  pid_t process;
  FileDescriptor exited;
};

} // namespace invivo
