// Ports of the loopback address, for tests that run side by side.
#pragma once

#include "typesys/support/files.h"

#include <netinet/in.h>
#include <unistd.h>

namespace invivo::test {

/// Not open if the port is taken.
inline FileDescriptor bindToPort(int type, int port) {
  FileDescriptor own(socket(AF_INET, type | SOCK_CLOEXEC, 0));
  const int yes = 1;
  if (type == SOCK_STREAM)
    setsockopt(own.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(port),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (bind(own.get(), reinterpret_cast<const sockaddr *>(&address),
           sizeof address) != 0)
    return {};
  return own;
}

/// Below those that Linux chooses from, and by the process, so that it stays
/// free.
inline int findFreePort() {
  constexpr int first = 10'000;
  constexpr int count = 20'000;
  static int next = getpid() % count * 7;
  for (;;)
    if (const int port = first + next++ % count;
        bindToPort(SOCK_STREAM, port) && bindToPort(SOCK_DGRAM, port))
      return port;
}

} // namespace invivo::test
