#include "capture/collector/activity/activity_recorder.h"

#include <sys/socket.h>

#include <span>

namespace invivo {
namespace {

/// Of one snapshot. A longer dialogue would be too slow to fuzz.
constexpr std::size_t mostMessages = 2048;
constexpr std::size_t mostMessageBytes = megabyte;

bool isRequest(const Traffic &traffic, const Traffic::Message &message) {
  return traffic.peers[message.peer].role == SavedPeer::Role::Caller &&
         message.verb == Verb::Send && !message.bytes.empty();
}

} // namespace

/// One snapshot's part of the traffic.
class ActivityRecorder::Excerpt {
public:
  Excerpt(Traffic &traffic, Entry &entry) : traffic(traffic), entry(entry) {}

  /// False if some was left out.
  bool fill() {
    if (entry.isStart)
      followForks();
    for (const OpenSocket &socket : entry.sockets) {
      activity.sockets.push_back(socket);
      arrived[socket.id] = socket.unread.size();
    }
    for (const int process : line)
      activity.startsThreads |=
          traffic.processes[process].startedThreads >
          (process == entry.process ? entry.counts.startedThreads : 0);
    const bool isWhole = addPeers();
    std::size_t size = 0;
    if (const auto &[at, before] = entry.unfinished;
        at < entry.messages && traffic.messages[at].bytes.size() > before &&
        numbers.contains(traffic.messages[at].peer)) {
      Traffic::Message rest = traffic.messages[at];
      rest.bytes.erase(0, before);
      size = addMessage(rest, mostMessageBytes);
    }
    for (std::size_t i = entry.messages; i < traffic.messages.size(); ++i) {
      if (activity.messages.size() == mostMessages || size == mostMessageBytes)
        return false;
      const Traffic::Message &message = traffic.messages[i];
      if (numbers.contains(message.peer) &&
          belongs(message.process, i, traffic.peers[message.peer]))
        size += addMessage(message, mostMessageBytes - size);
    }
    return isWhole;
  }

private:
  /// From the snapshot's process down to that one; empty if it is no
  /// descendant.
  std::vector<int> lineTo(int process) const {
    std::vector<int> found = {process};
    while (found.front() != entry.process) {
      const int parent = traffic.processes[found.front()].parent;
      if (parent == 0 || std::ranges::count(found, parent) > 0)
        return {};
      found.insert(found.begin(), parent);
    }
    return found;
  }

  /// To the process that got the first request.
  void followForks() {
    for (const auto &message :
         std::span(traffic.messages).subspan(entry.messages))
      if (const std::vector<int> found = isRequest(traffic, message)
                                             ? lineTo(message.process)
                                             : std::vector<int>();
          !found.empty()) {
        line = found;
        break;
      }
    for (const int child : std::span(line).subspan(1))
      activity.forks.push_back(
          traffic.processes[child].olderSiblings -
          (activity.forks.empty() ? entry.counts.forks : 0));
  }

  /// The clients of that process's siblings may as well be its own.
  bool belongs(int process, std::size_t at, const SavedPeer &peer) const {
    if (process == line.back())
      return entry.isStart || !peer.isOwn();
    if (peer.role == SavedPeer::Role::Caller)
      return line.size() > 1 && !lineTo(process).empty();
    const auto ancestor = std::ranges::find(line, process);
    return ancestor != line.end() && at < traffic.processes[ancestor[1]].since;
  }

  bool addPeers() {
    using Role = SavedPeer::Role;
    for (std::uint32_t i = 0; i < traffic.peers.size(); ++i) {
      Traffic::Peer peer = traffic.peers[i];
      const auto open =
          std::ranges::find(entry.sockets, peer.socket, &OpenSocket::id);
      const bool isOpen = open != entry.sockets.end() && !peer.isOwn();
      // A socket for datagrams outlasts its peers.
      if ((i < entry.peers && (!isOpen || !isHeardAgain(i, peer))) ||
          (i >= entry.peers && !belongs(peer.process, peer.since, peer)))
        continue;
      if (activity.peers.size() == mostPeers)
        return false;
      if (isOpen)
        peer.descriptor = open->descriptor;
      const std::uint32_t before =
          peer.role == Role::Child || peer.role == Role::PairEnd
              ? entry.counts.pairEnds
              : entry.counts.chosenPorts;
      peer.ordinal -= std::min(peer.ordinal, before);
      numbers[i] = activity.peers.size();
      activity.peers.push_back(peer);
    }
    return true;
  }

  bool isHeardAgain(std::uint32_t number, const SavedPeer &peer) const {
    return peer.type != SOCK_DGRAM ||
           std::ranges::count(
               std::span(traffic.messages).subspan(entry.messages), number,
               &SavedMessage::peer) > 0;
  }

  /// Returns its size.
  std::size_t addMessage(const Traffic::Message &message, std::size_t room) {
    const Traffic::Peer &peer = traffic.peers[message.peer];
    std::string_view bytes = message.bytes;
    // The snapshot's socket has it already.
    if (std::size_t &known = arrived[peer.socket];
        message.verb == Verb::Send && known > 0 && !peer.isOwn()) {
      const std::size_t skipped = std::min(known, bytes.size());
      known = peer.type == SOCK_STREAM ? known - skipped : 0;
      bytes.remove_prefix(skipped);
      if (bytes.empty())
        return 0;
    }
    activity.messages.push_back({message.verb, numbers.at(message.peer),
                                 std::string(bytes.substr(0, room))});
    return activity.messages.back().bytes.size();
  }

  Traffic &traffic;
  Entry &entry;
  Activity &activity = entry.activity;
  std::vector<int> line = {entry.process};
  /// From the traffic's to the snapshot's.
  std::map<std::uint32_t, std::uint32_t> numbers;
  std::map<SocketId, std::size_t> arrived;
};

void ActivityRecorder::noteThreads(
    int process, std::optional<std::vector<SavedThread>> held) {
  const std::lock_guard lock(mutex);
  heldThreads[process] = std::move(held);
}

std::optional<std::vector<SavedThread>>
ActivityRecorder::takeThreads(int process) {
  const std::lock_guard lock(mutex);
  return std::exchange(heldThreads[process], std::nullopt);
}

void ActivityRecorder::addSnapshot(int process, Activity activity,
                                   std::vector<OpenSocket> sockets,
                                   bool isStart) {
  const std::lock_guard lock(mutex);
  if (!sockets.empty())
    knowsSockets = true;
  traffic.noteOpen(process, sockets);
  const Traffic::Process counts = traffic.processes[process];

  entries.push_back({process, isStart, std::move(activity), std::move(sockets),
                     counts, traffic.peers.size(), traffic.messages.size(),
                     traffic.unfinishedMessage(process)});
}

void ActivityRecorder::noteBusyAddress(const std::string &address) {
  const std::lock_guard lock(mutex);
  lastBusyAddress = address;
}

std::string ActivityRecorder::busyAddress() {
  const std::lock_guard lock(mutex);
  return lastBusyAddress;
}

bool ActivityRecorder::hasServed() {
  const std::lock_guard lock(mutex);
  return std::ranges::any_of(traffic.messages,
                             std::bind_front(isRequest, std::cref(traffic)));
}

std::vector<std::string> ActivityRecorder::finish(ImageWriter &writer) {
  bool isCut = traffic.isFull;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    isCut |= !Excerpt(traffic, entries[i]).fill() && entries[i].isStart;
    writer.setActivity(i, std::move(entries[i].activity));
  }
  if (!isCut)
    return {};
  return {
      fmt::format("a run's traffic is only fuzzed up to {} peers, {} "
                  "messages and {} MB; capture the rest in a run of its own",
                  mostPeers, mostMessages, mostMessageBytes / megabyte)};
}

} // namespace invivo
