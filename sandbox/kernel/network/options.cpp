// Options of sockets. Any can be set and read back, and few change anything.
#include "sandbox/kernel/network/socket.h"

#include <netinet/tcp.h>

namespace invivo::sandbox {
namespace {

long set(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  constexpr int largest = 1024;
  const int level = call.integer(1);
  const int size = call.integer(4);
  if (socket.family == AF_UNIX && level != SOL_SOCKET)
    return -EOPNOTSUPP;
  if (socket.family == AF_INET && level == IPPROTO_IPV6)
    return -ENOPROTOOPT;
  if (size < 0 || size > largest ||
      (level == SOL_SOCKET && size < int{sizeof(int)} &&
       call.integer(2) != SO_BINDTODEVICE))
    return -EINVAL;
  socket.setOption(level, call.integer(2),
                   keep({guestBytes(call[3], size, Access::Read).data(),
                         static_cast<std::size_t>(size)}));
  return 0;
}

/// On the loopback interface.
constexpr int segmentSize = 32'741;

struct Default {
  int level;
  int name;
  int value;
};

constexpr auto defaults = std::to_array<Default>({
    {SOL_SOCKET, SO_RCVBUF, Socket::bufferSize},
    {SOL_SOCKET, SO_SNDBUF, Socket::bufferSize},
    {SOL_SOCKET, SO_RCVLOWAT, 1},
    {SOL_SOCKET, SO_SNDLOWAT, 1},
    {SOL_SOCKET, SO_REUSEADDR, 0},
    {SOL_SOCKET, SO_REUSEPORT, 0},
    {SOL_SOCKET, SO_KEEPALIVE, 0},
    {SOL_SOCKET, SO_BROADCAST, 0},
    {IPPROTO_TCP, TCP_NODELAY, 0},
    {IPPROTO_TCP, TCP_CORK, 0},
    {IPPROTO_TCP, TCP_MAXSEG, segmentSize},
    {IPPROTO_TCP, TCP_KEEPIDLE, 7200},
    {IPPROTO_TCP, TCP_KEEPINTVL, 75},
    {IPPROTO_TCP, TCP_KEEPCNT, 9},
    {IPPROTO_IP, IP_TOS, 0},
    {IPPROTO_IP, IP_TTL, 64},
    {IPPROTO_IP, IP_MTU, 65'535},
    {IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_WANT},
    {IPPROTO_IPV6, IPV6_V6ONLY, 0},
    {IPPROTO_IPV6, IPV6_TCLASS, 0},
    {IPPROTO_IPV6, IPV6_UNICAST_HOPS, 64},
    {IPPROTO_IPV6, IPV6_MTU, 65'536},
});

/// Of an option that was not set.
int usualValue(Socket &socket, int level, int name) {
  for (const Default &known : defaults)
    if (known.level == level && known.name == name)
      return known.value;
  switch (level == SOL_SOCKET ? name : 0) {
  case SO_TYPE:
    return socket.type;
  case SO_DOMAIN:
    return socket.family;
  case SO_PROTOCOL:
    return socket.family != AF_INET && socket.family != AF_INET6 ? 0
           : socket.type == SOCK_STREAM                          ? IPPROTO_TCP
                                                                 : IPPROTO_UDP;
  case SO_ACCEPTCONN:
    return socket.isListening ? 1 : 0;
  case SO_ERROR:
    return std::exchange(socket.error, 0);
  default:
    return static_cast<int>(refuse(0));
  }
}

tcp_info describeConnection(const Socket &socket) {
  const bool isOpen = socket.isConnected && !socket.hasInputEnded;
  return {.tcpi_state = static_cast<std::uint8_t>(isOpen ? TCP_ESTABLISHED
                                                         : TCP_CLOSE_WAIT),
          .tcpi_rto = 200'000,
          .tcpi_snd_mss = segmentSize,
          .tcpi_rcv_mss = segmentSize,
          .tcpi_pmtu = 65'535,
          .tcpi_rtt = 30,
          .tcpi_rttvar = 15,
          .tcpi_snd_cwnd = 10,
          .tcpi_advmss = segmentSize};
}

long get(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  const int level = call.integer(1);
  const int name = call.integer(2);
  const auto give = [&](std::string_view value) -> long {
    const int room = fetch<int>(call[4]);
    const iovec part{call.pointer<void>(3), static_cast<std::size_t>(room)};
    return room < 0
               ? -EINVAL
               : store(call[4], static_cast<int>(scatter(value, {&part, 1})));
  };
  if (const std::string_view value = socket.option(level, name); !value.empty())
    return give(value);
  if (level == IPPROTO_TCP && name == TCP_INFO)
    return give(bytesOf(describeConnection(socket)));
  if (level == IPPROTO_IP && name == IP_OPTIONS)
    return give({});
  if (level != SOL_SOCKET && socket.family == AF_UNIX)
    return -EOPNOTSUPP;
  switch (level == SOL_SOCKET ? name : 0) {
  case SO_PEERCRED:
    return give(bytesOf(ownCredentials()));
  case SO_RCVTIMEO:
  case SO_SNDTIMEO:
    return give(bytesOf(timeval{}));
  case SO_LINGER:
    return give(bytesOf(linger{}));
  default:
    return give(bytesOf(usualValue(socket, level, name)));
  }
}

constexpr auto services = std::to_array<Service>({
    {SYS_setsockopt, onSocket<set>},
    {SYS_getsockopt, onSocket<get>},
});

} // namespace

ucred ownCredentials() {
  return {static_cast<pid_t>(process->id), process->userId, process->groupId};
}

std::string_view Socket::option(int level, int name) const {
  const SocketOption *one = options;
  while (one && (one->level != level || one->name != name))
    one = one->next;
  return one ? one->value : std::string_view();
}

bool Socket::isSet(int level, int name) const {
  return option(level, name).find_first_not_of('\0') != std::string_view::npos;
}

/// In front, as a listener shares the rest with its connections.
void Socket::setOption(int level, int name, std::string_view value) {
  options = &make(SocketOption{level, name, value, options});
}

std::uint64_t Socket::deadlineOfReceive() const {
  timeval limit{};
  option(SOL_SOCKET, SO_RCVTIMEO)
      .copy(reinterpret_cast<char *>(&limit), sizeof limit);
  const timespec duration{limit.tv_sec, limit.tv_usec * 1000};
  return nanosecondsOf(duration) == 0 ? never : deadlineAfter(&duration);
}

std::span<const Service> optionServices() { return services; }

} // namespace invivo::sandbox
