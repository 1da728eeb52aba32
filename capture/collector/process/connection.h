// The collector's end of the runtime's socket.
#pragma once

#include "typesys/support/files.h"

#include <optional>
#include <vector>

namespace invivo {

class Connection {
public:
  Connection(FileDescriptor socket, int peer)
      : socket(std::move(socket)), peer(peer) {}

  int peerProcess() const { return peer; }

  Result<> sendBytes(const void *bytes, std::size_t size) const;
  Result<> receiveBytes(void *bytes, std::size_t size) const;
  /// At most protocol::descriptorCount.
  Result<std::vector<FileDescriptor>>
  receiveDescriptors(std::size_t count) const;

  template <class T> Result<> send(const T &value) const {
    return sendBytes(&value, sizeof value);
  }
  template <class T> Result<T> receive() const {
    T value{};
    INVIVO_TRY(receiveBytes(&value, sizeof value));
    return value;
  }

private:
  FileDescriptor socket;
  int peer;
};

} // namespace invivo
