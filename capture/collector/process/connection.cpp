#include "capture/collector/process/connection.h"

#include "capture/runtime/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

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

Result<std::vector<FileDescriptor>>
Connection::receiveDescriptors(std::size_t count) const {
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
  if (!header || header->cmsg_len != CMSG_LEN(count * sizeof(int)))
    return lostHost();
  std::memcpy(numbers.data(), CMSG_DATA(header), count * sizeof(int));
  return std::vector<FileDescriptor>(numbers.begin(), numbers.begin() + count);
}

} // namespace invivo
