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

/// Of an option at the level of sockets that was not set.
int usualValue(Socket &socket, int name) {
  switch (name) {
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
  case SO_RCVBUF:
  case SO_SNDBUF:
    return Socket::bufferSize;
  default:
    return 0;
  }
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
  if (level == IPPROTO_TCP && name == TCP_INFO) {
    const bool isOpen = socket.isConnected && !socket.hasInputEnded;
    return give(
        bytesOf(tcp_info{.tcpi_state = static_cast<std::uint8_t>(
                             isOpen ? TCP_ESTABLISHED : TCP_CLOSE_WAIT)}));
  }
  if (level == IPPROTO_IP && name == IP_OPTIONS)
    return give({});
  if (level != SOL_SOCKET)
    return socket.family == AF_UNIX ? -EOPNOTSUPP : give(bytesOf(0));
  switch (name) {
  case SO_PEERCRED:
    return give(bytesOf(ucred{static_cast<pid_t>(process->id), process->userId,
                              process->groupId}));
  case SO_RCVTIMEO:
  case SO_SNDTIMEO:
    return give(bytesOf(timeval{}));
  case SO_LINGER:
    return give(bytesOf(linger{}));
  default:
    return give(bytesOf(usualValue(socket, name)));
  }
}

constexpr auto services = std::to_array<Service>({
    {SYS_setsockopt, onSocket<set>},
    {SYS_getsockopt, onSocket<get>},
});

} // namespace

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
