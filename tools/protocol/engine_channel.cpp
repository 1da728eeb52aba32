#include "tools/protocol/engine_channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

namespace invivo::wire {
namespace {

bool receiveAll(int socket, void *bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        recv(socket, static_cast<char *>(bytes) + done, size - done, 0));
    if (count <= 0)
      return false;
    done += count;
  }
  return true;
}

} // namespace

bool send(int socket, const Json &message) {
  std::uint64_t size = 0;
  std::string bytes(sizeof size, '\0');
  Json::to_cbor(message, bytes);
  size = bytes.size() - sizeof size;
  std::memcpy(bytes.data(), &size, sizeof size);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0)
      return false;
    rest.remove_prefix(count);
  }
  return true;
}

std::optional<Json> receive(int socket) {
  std::uint64_t size = 0;
  if (!receiveAll(socket, &size, sizeof size))
    return std::nullopt;
  std::string bytes(size, '\0');
  if (!receiveAll(socket, bytes.data(), size))
    return std::nullopt;
  Json message = Json::from_cbor(bytes, true, false);
  return message.is_object() ? std::optional(std::move(message)) : std::nullopt;
}

} // namespace invivo::wire
