// Runs --client once the host listens, and stops the host when it has ended.
#pragma once

#include "capture/collector/activity/activity_recorder.h"
#include "capture/collector/collector.h"
#include "capture/collector/process/host_endings.h"
#include "capture/collector/process/host_tree.h"

namespace invivo {

class ClientRun {
public:
  /// All outlive this.
  ClientRun(const CaptureOptions &options, const HostTree &host,
            ActivityRecorder &activity, HostEndings &endings)
      : options(options), host(host), activity(activity), endings(endings) {}

  /// To be called often. `hostStatus` is set once the host itself has ended,
  /// which a daemon does early. Returns whether all is over.
  Result<bool> advance(std::optional<int> hostStatus);

  /// A process has been waiting for the collector, and so only seemed idle.
  void noteWork() {
    idleLooks = 0;
    hasWorked = true;
  }

  /// At the end: the host's status, less what stopping it has done.
  int statusOfHost = 0;
  /// Empty unless the client has failed.
  std::string failure;
  std::string warning;

private:
  using Clock = std::chrono::steady_clock;
  enum class Stage : std::uint8_t { Starting, Talking, Settling, Stopping };

  void enter(Stage next);
  bool hasLasted(Clock::duration time) const {
    return Clock::now() - stageStart > time;
  }
  Result<> awaitListening(const std::vector<int> &processes,
                          std::optional<int> hostStatus);
  Result<> checkClient();
  /// It has been idle at several looks in a row, or never is.
  bool hasSettled(const std::vector<int> &processes);

  const CaptureOptions &options;
  const HostTree &host;
  ActivityRecorder &activity;
  HostEndings &endings;
  Stage stage = Stage::Starting;
  Clock::time_point stageStart = Clock::now();
  Clock::time_point lastLook = stageStart;
  Clock::duration idleTime{};
  bool hasWorked = false;
  std::set<SocketId> served;
  unsigned idleLooks = 0;
  unsigned looks = 0;
  std::optional<HostTree> client;
  int clientStatus = 0;
  bool hasEndedByItself = false;
};

} // namespace invivo
