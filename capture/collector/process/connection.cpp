#include "capture/collector/process/connection.h"

#include "capture/runtime/protocol.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace invivo {
namespace {

tl::unexpected<Error> lostHost() {
  return fail("the host ended, hung or could not fork while it was being "
              "saved; run it again, with more memory if it is large");
}

} // namespace

Result<> Connection::sendBytes(const void *bytes, std::size_t size) const {
  if (size > 0 &&
      TEMP_FAILURE_RETRY(::send(socket.get(), bytes, size, MSG_NOSIGNAL)) !=
          static_cast<ssize_t>(size))
    return lostHost();
  return {};
}

Result<> Connection::receiveBytes(void *bytes, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        recv(socket.get(), static_cast<char *>(bytes) + done, size - done, 0));
    if (count <= 0)
      return lostHost();
    done += count;
  }
  return {};
}

Result<std::vector<FileDescriptor>> Connection::receiveDescriptors() const {
  std::array<int, protocol::descriptorCount> numbers{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> control{};
  char byte = 0;
  iovec data{&byte, 1};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &message, MSG_CMSG_CLOEXEC)) !=
      1)
    return fail("the host ended, could not fork or could not open /proc/self; "
                "check that /proc is mounted and that there is enough memory");
  const cmsghdr *header = CMSG_FIRSTHDR(&message);
  if (!header || header->cmsg_len != CMSG_LEN(sizeof numbers))
    return lostHost();
  std::memcpy(numbers.data(), CMSG_DATA(header), sizeof numbers);
  return std::vector<FileDescriptor>(numbers.begin(), numbers.end());
}

Result<Listener> Listener::open() {
  std::random_device random;
  Listener listener;
  listener.socketName = fmt::format("invivo-{:08x}{:08x}", random(), random());
  listener.socket = FileDescriptor(
      ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  listener.socketName.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(listener.descriptor(), reinterpret_cast<sockaddr *>(&address),
           sizeof address) != 0 ||
      listen(listener.descriptor(), SOMAXCONN) != 0)
    return fail("cannot open a local socket for the host: {}; capture where "
                "Unix sockets are allowed",
                std::generic_category().message(errno));
  return listener;
}

std::optional<Connection> Listener::accept() const {
  FileDescriptor accepted(
      accept4(socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(accepted.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid())
    return std::nullopt;
  // One stopped process must not hold up the others for good.
  const timeval patience{.tv_sec = 30};
  setsockopt(accepted.get(), SOL_SOCKET, SO_RCVTIMEO, &patience,
             sizeof patience);
  return Connection(std::move(accepted), peer.pid);
}

} // namespace invivo
