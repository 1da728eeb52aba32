// Which of the environment's values the executions read, whether through getenv
// or through a pointer from before the capture, and in whatever code.
//
// Every pointer into an entry is redirected to a stand-in, whose value lies on
// a page of its own that has never been touched. mincore then tells whether an
// execution has read it.
#pragma once

#include "capture/image/queries/environment.h"
#include "tools/session/session.h"

namespace invivo::worker {

class EnvironmentWatch {
public:
  struct Variable : EnvironmentEntry {
    bool isRead = false;
    AddressRange standIn;
    /// The words that point into the entry.
    std::vector<Address> pointers;

    /// Within the stand-in.
    Address valuePage() const {
      return standIn.begin + alignUp(name.size() + 1, pageSize);
    }
  };

  explicit EnvironmentWatch(Session &session) : session(session) {}

  /// Executions see the stand-ins from then on.
  Result<> start();

  /// Call it after an execution. True if that read a value for the first time:
  /// it then saw the stand-in, and has to be repeated to see the real value.
  bool noteReads();

  /// By address.
  std::vector<Variable> variables;

private:
  void redirectPointers();
  Variable *variableAt(Address address);

  Session &session;
};

/// Overwrites the copies that the host has made of each value, in memory and in
/// files, unless that changes what executions do. Then it counts as read.
void overwriteSecretCopies(Session &session,
                           const std::vector<EnvironmentEntry> &entries,
                           const Paths &seedFiles, ExportTask::Answer &answer);

} // namespace invivo::worker
