#include "capture/collector/activity/open_descriptors.h"

#include "capture/image/socket_address.h"
#include "capture/runtime/protocol.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fstream>

namespace invivo {
namespace {

template <class T> T optionOf(int socket, int name) {
  T value{};
  socklen_t size = sizeof value;
  getsockopt(socket, SOL_SOCKET, name, &value, &size);
  return value;
}

/// `ask` is given an address and its size to fill in, and says if it has.
template <class Ask> std::string askForAddress(Ask ask) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  return ask(reinterpret_cast<sockaddr *>(&address), &size) >= 0
             ? std::string(reinterpret_cast<char *>(&address), size)
             : "";
}

/// Those that change what the virtual system does.
void addOptions(int descriptor, SavedSocket &socket) {
  for (const auto &[level, name] :
       {std::pair<int, int>{SOL_SOCKET, SO_RCVTIMEO},
        {IPPROTO_IP, IP_PKTINFO},
        {IPPROTO_IPV6, IPV6_RECVPKTINFO},
        {IPPROTO_IPV6, IPV6_V6ONLY}}) {
    std::array<char, sizeof(timeval)> value{};
    socklen_t size = value.size();
    if (getsockopt(descriptor, level, name, value.data(), &size) == 0 &&
        std::ranges::any_of(value, std::identity()))
      socket.options.push_back({level, name, {value.data(), size}});
  }
}

/// It takes nothing from the host, not even a pending error.
void addUnread(int descriptor, SavedSocket &socket) {
  pollfd state{descriptor, POLLRDHUP};
  poll(&state, 1, 0);
  socket.hasEnded = socket.isConnected && (state.revents & POLLRDHUP);
  int waiting = 0;
  if (ioctl(descriptor, FIONREAD, &waiting) != 0 || waiting <= 0 ||
      (state.revents & POLLERR))
    return;
  socket.unread.resize(waiting);
  socket.unreadFrom = askForAddress([&](sockaddr *address, socklen_t *size) {
    const ssize_t count = recvfrom(descriptor, socket.unread.data(), waiting,
                                   MSG_PEEK | MSG_DONTWAIT, address, size);
    socket.unread.resize(std::max<ssize_t>(count, 0));
    return count;
  });
}

void describe(int descriptor, OpenSocket &socket) {
  socket.family = optionOf<int>(descriptor, SO_DOMAIN);
  socket.type = optionOf<int>(descriptor, SO_TYPE);
  socket.isListening = optionOf<int>(descriptor, SO_ACCEPTCONN) != 0;
  socket.peerProcess = optionOf<ucred>(descriptor, SO_PEERCRED).pid;
  socket.local = askForAddress(std::bind_front(getsockname, descriptor));
  socket.remote = askForAddress(std::bind_front(getpeername, descriptor));
  socket.isConnected = !socket.remote.empty();
  addOptions(descriptor, socket);
  // Another thread's connection to the collector.
  if (socket.peerProcess == getpid())
    socket.hasEnded = true;
  else
    addUnread(descriptor, socket);
}

/// The ends of a pair have no names, but were numbered one after the other.
void matchEnds(std::vector<OpenSocket> &sockets, int process) {
  std::ranges::sort(sockets, {}, &OpenSocket::id);
  const auto isFree = [&](const OpenSocket &one) {
    return one.isConnected && !one.hasEnded && one.otherEnd == noDescriptor &&
           (one.family != AF_UNIX || one.peerProcess == process);
  };
  for (auto one = sockets.begin(); one != sockets.end(); ++one) {
    const auto other =
        std::find_if(one + 1, sockets.end(), [&](const OpenSocket &next) {
          return isFree(*one) && isFree(next) && next.type == one->type &&
                 isSameAddress(next.local, one->remote) &&
                 isSameAddress(next.remote, one->local) &&
                 (one->family != AF_UNIX || next.id == one->id + 1 ||
                  one->local != one->remote);
        });
    if (other == sockets.end())
      continue;
    one->otherEnd = other->descriptor;
    other->otherEnd = one->descriptor;
  }
}

/// From "(seconds, nanoseconds)".
std::uint64_t readDuration(std::istream &line) {
  std::uint64_t seconds = 0;
  std::uint64_t nanoseconds = 0;
  char mark = 0;
  line >> mark >> seconds >> mark >> nanoseconds;
  return seconds * 1'000'000'000 + nanoseconds;
}

void readInfo(const Path &path, SavedNotifier &notifier) {
  std::ifstream info(path);
  for (std::string text; std::getline(info, text);) {
    std::istringstream line(text);
    std::string label;
    line >> label;
    if (label == "tfd:") {
      SavedNotifier::Interest &interest = notifier.interests.emplace_back();
      line >> interest.descriptor >> label >> std::hex >> interest.events >>
          label >> interest.data;
    } else if (label == "eventfd-count:" || label == "sigmask:") {
      line >> std::hex >> notifier.value;
    } else if (label == "eventfd-semaphore:") {
      line >> notifier.isSemaphore;
    } else if (label == "ticks:") {
      line >> notifier.value;
    } else if (label == "clockid:") {
      line >> notifier.clock;
    } else if (label == "it_value:") {
      notifier.delay = readDuration(line);
    } else if (label == "it_interval:") {
      notifier.interval = readDuration(line);
    }
  }
}

} // namespace

SocketId socketNamed(const std::string &target) {
  constexpr std::string_view start = "socket:[";
  return target.starts_with(start)
             ? std::strtoull(&target[start.size()], nullptr, 10)
             : 0;
}

std::vector<OpenSocket> describeSockets(const Connection &connection,
                                        const std::vector<Descriptor> &all) {
  std::vector<OpenSocket> sockets;
  std::set<SocketId> seen = {0};
  for (const Descriptor &open : all) {
    const SocketId id = socketNamed(open.target);
    if (!seen.insert(id).second || open.number <= STDERR_FILENO ||
        !connection.send(protocol::Request{protocol::Request::Kind::Lend,
                                           static_cast<Address>(open.number)}))
      continue;
    if (const auto lent = connection.receiveDescriptors(1))
      describe(lent->front().get(),
               sockets.emplace_back(SavedSocket{open.number}, id));
  }
  matchEnds(sockets, connection.peerProcess());
  return sockets;
}

std::vector<SavedNotifier>
describeNotifiers(int process, const std::vector<Descriptor> &all) {
  // By SavedNotifier::Kind.
  constexpr std::array<std::string_view, 5> targets = {
      "anon_inode:[eventpoll]", "anon_inode:[eventfd]", "anon_inode:[timerfd]",
      "anon_inode:[signalfd]", "anon_inode:inotify"};
  std::vector<SavedNotifier> notifiers;
  for (const Descriptor &open : all)
    if (const auto *target = std::ranges::find(targets, open.target);
        target != targets.end())
      readInfo(fmt::format("/proc/{}/fdinfo/{}", process, open.number),
               notifiers.emplace_back(
                   open.number,
                   static_cast<SavedNotifier::Kind>(target - targets.begin())));
  return notifiers;
}

} // namespace invivo
