#include "capture/runtime/channel.h"

#include "capture/runtime/protocol.h"
#include "capture/runtime/raw_syscall.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string_view>

namespace invivo::runtime {
namespace {

constinit sockaddr_un collector{};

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
  // Not getenv: shells define their own, which is not ready this early.
  const std::string_view name = protocol::socketVariable;
  for (char **entry = environ; collector.sun_family == 0 && entry && *entry;
       ++entry) {
    std::string_view text = *entry;
    if (!text.starts_with(name) || text.size() <= name.size() ||
        text[name.size()] != '=')
      continue;
    text.remove_prefix(name.size() + 1);
    // An abstract name, which works whatever the host's folder or root.
    std::memcpy(&collector.sun_path[1], text.data(),
                std::min(text.size(), sizeof collector.sun_path - 1));
    collector.sun_family = AF_UNIX;
  }
  return collector.sun_family != 0;
}

Channel::Channel()
    : socket(rawSyscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  long status = -EINTR;
  while (status == -EINTR)
    status = rawSyscall(SYS_connect, socket, &collector, sizeof collector);
  // Anyone could take the name once the collector has gone.
  ucred peer{};
  socklen_t size = sizeof peer;
  if (status != 0 ||
      rawSyscall(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer,
                 &size) != 0 ||
      (peer.uid != 0 && peer.uid != rawSyscall(SYS_geteuid)))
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
