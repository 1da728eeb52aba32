// One connection to the collector. A failure only ever means "capture nothing":
// the host must not notice.
#pragma once

#include <cstddef>
#include <span>

namespace invivo::runtime {

/// Reads the collector's address. Done once, as hosts change their environment.
bool locateCollector();

class Channel {
public:
  Channel();
  ~Channel();
  Channel(const Channel &) = delete;
  Channel &operator=(const Channel &) = delete;

  bool sendBytes(const void *bytes, std::size_t size) const;
  bool receiveBytes(void *bytes, std::size_t size) const;
  bool sendDescriptors(std::span<const int> descriptors) const;

  template <class T> bool send(const T &value) const {
    return sendBytes(&value, sizeof value);
  }
  template <class T> bool receive(T &value) const {
    return receiveBytes(&value, sizeof value);
  }

  long descriptor() const { return socket; }
  /// Closes this process's copy.
  void close();

private:
  long socket = -1;
};

} // namespace invivo::runtime
