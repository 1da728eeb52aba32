#include "capture/runtime/channel.h"

#include "capture/runtime/protocol.h"
#include "capture/runtime/raw_syscall.h"
#include "capture/runtime/variables.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string_view>

namespace invivo::runtime {
namespace {

/// The first works whatever the host's root, and the second whatever its
/// network.
constinit sockaddr_un abstractName{};
constinit sockaddr_un pathName{};
constinit uid_t collectorsUser = 0;

bool connectTo(long socket, const sockaddr_un &name) {
  long status = -EINTR;
  while (status == -EINTR)
    status = rawSyscall(SYS_connect, socket, &name, sizeof name, 0, 0,
                        protocol::ownCallMark);
  return status == 0;
}

template <class Transfer> bool repeat(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const long count = transfer(done);
    if (count > 0)
      done += count;
    else if (count != -EINTR)
      return false;
  }
  return true;
}

} // namespace

bool locateCollector() {
  if (pathName.sun_family != 0)
    return true;
  const char *value = findVariable(environ, protocol::socketVariable);
  const char *colon = value ? std::strchr(value, ':') : nullptr;
  if (!colon)
    return false;
  collectorsUser = numberAt(value);
  const std::size_t size = strnlen(colon + 1, sizeof pathName.sun_path - 1);
  std::memcpy(&abstractName.sun_path[1], colon + 1, size);
  std::memcpy(&pathName.sun_path[0], colon + 1, size);
  abstractName.sun_family = pathName.sun_family = AF_UNIX;
  return true;
}

Channel::Channel()
    : socket(rawSyscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // Anyone could take the name once the collector has gone. In a user
  // namespace, its ID is ours or root's.
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!(connectTo(socket, abstractName) || connectTo(socket, pathName)) ||
      rawSyscall(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer,
                 &size) != 0 ||
      (peer.uid != 0 && peer.uid != collectorsUser &&
       peer.uid != rawSyscall(SYS_geteuid)))
    close();
}

Channel::~Channel() { close(); }

void Channel::close() {
  if (socket >= 0)
    rawSyscall(SYS_close, socket);
  socket = -1;
}

bool Channel::sendBytes(const void *bytes, std::size_t size) const {
  return repeat(size, [&](std::size_t done) {
    return rawSyscall(SYS_sendto, socket, addressOf(bytes) + done, size - done,
                      MSG_NOSIGNAL, 0, 0);
  });
}

bool Channel::receiveBytes(void *bytes, std::size_t size) const {
  return repeat(size, [&](std::size_t done) {
    return rawSyscall(SYS_read, socket, addressOf(bytes) + done, size - done);
  });
}

bool Channel::sendDescriptors(std::span<const int> descriptors) const {
  constexpr std::size_t room =
      CMSG_SPACE(sizeof(int) * protocol::descriptorCount);
  alignas(cmsghdr) std::array<char, room> control{};
  char byte = 0;
  iovec data{&byte, 1};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = room};
  cmsghdr *header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  return rawSyscall(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) == 1;
}

} // namespace invivo::runtime
