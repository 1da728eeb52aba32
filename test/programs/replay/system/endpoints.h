#pragma once

#include "show.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

static inline void showEvents(int descriptor) {
  struct pollfd event = {descriptor, POLLIN | POLLOUT | POLLRDHUP, 0};
  poll(&event, 1, 0);
  printf("events %#x\n", event.revents);
}

static inline int optionOf(int descriptor, int name) {
  int value = -1;
  getsockopt(descriptor, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
  return value;
}

/* On a port of the loopback address that Linux chooses. */
static inline int boundSocket(int type, struct sockaddr_in *address) {
  const int own = socket(AF_INET, type, 0);
  *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
  if (bind(own, (struct sockaddr *)address, sizeof *address) != 0 ||
      getsockname(own, (struct sockaddr *)address,
                  &(socklen_t){sizeof *address}) != 0)
    abort();
  return own;
}

static inline int connectTo(int own, const struct sockaddr_in *address) {
  return connect(own, (const struct sockaddr *)address, sizeof *address);
}
