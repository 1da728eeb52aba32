// How each process ended that ran code from invivo-cc. Safe on several threads.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace invivo {

/// "died of SIGSEGV" or "ended with status 1", from what a shell gives.
std::string describeStatus(int status);

/// The command and its status, for a report: with no value of our own
/// environment or of `environment`, which is as /proc gives it.
std::string describeEnd(const std::string &command, int status,
                        const std::string &environment = {});

/// Whether a program that was told to end may well end so.
bool isEndAfterStop(int status);

class HostEndings {
public:
  /// While it runs.
  void noteProcess(int id);
  /// `status` is as a shell gives it. Others are passed over, and give false.
  bool noteEnd(int id, int status);
  /// The host has been told to end. From now on only a crash is a failure.
  void noteStop() { isStopping = true; }
  /// It has had a fault, which it may yet survive.
  void noteFault(int id, bool isInRuntime);

  /// Those that failed under a parent of the same program, which then did not:
  /// the children of death tests.
  std::set<int> expectedFailures() const;
  /// A sentence for each of the first few other failures.
  std::vector<std::string> describeFailures() const;
  /// Empty unless one died in the capture runtime.
  std::string describeRuntimesFault() const;

private:
  struct Process {
    std::string command;
    std::string program;
    /// Kept until it has passed, to take its values out of `command`.
    std::string environment;
    /// 0 unless that runs the same program.
    int parent = 0;
    int status = 0;
    bool hasFaultInRuntime = false;
  };

  bool wasMeantToFail(const Process &process) const;

  mutable std::mutex mutex;
  std::atomic<bool> isStopping = false;
  std::map<int, Process> processes;
};

} // namespace invivo
