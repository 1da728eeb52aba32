// Gathers each snapshot's Activity. Safe on several threads.
#pragma once

#include "capture/collector/activity/traffic.h"
#include "capture/image/image_writer.h"

#include <atomic>
#include <mutex>

namespace invivo {

class ActivityRecorder {
public:
  /// Calls `visit` with the traffic, which is its alone meanwhile.
  template <class Visit> auto withTraffic(Visit visit) {
    const std::lock_guard lock(mutex);
    return visit(traffic);
  }

  /// For the snapshot that the process is about to give.
  void noteThreads(int process, std::optional<std::vector<SavedThread>> held);
  std::optional<std::vector<SavedThread>> takeThreads(int process);

  /// For each of the image's snapshots in turn, while its process waits. A
  /// start also gets the traffic of the children that are traced.
  void addSnapshot(int process, Activity activity,
                   std::vector<OpenSocket> sockets, bool isStart);

  void noteBusyAddress(const std::string &address);
  /// The last that a process could not bind, as it was in use.
  std::string busyAddress();
  /// Whether any process has been turned to, and has had a message.
  bool hasServed();

  /// Returns warnings.
  std::vector<std::string> finish(ImageWriter &writer);

  /// Until it is set, no read or write can be of a socket.
  std::atomic<bool> knowsSockets = false;

private:
  struct Entry {
    int process = 0;
    bool isStart = false;
    Activity activity;
    std::vector<OpenSocket> sockets;
    /// As things stood then.
    Traffic::Process counts;
    std::size_t peers = 0;
    std::size_t messages = 0;
    Traffic::Position unfinished;
  };
  class Excerpt;

  std::mutex mutex;
  Traffic traffic;
  std::vector<Entry> entries;
  std::map<int, std::optional<std::vector<SavedThread>>> heldThreads;
  std::string lastBusyAddress;
};

} // namespace invivo
