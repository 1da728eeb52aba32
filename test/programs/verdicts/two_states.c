/* The first call's fault needs a refused system call, and the second's does
 * not. */
#include "program.h"

#include <linux/netlink.h>
#include <sys/socket.h>

int parse(int watches, const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  const int divisor = watches > 1
                          ? socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC) + 1
                          : 1 - PLANTED;
  return 100 / divisor;
}

int main(void) { return parse(2, "hello", 5) + parse(1, "hello", 5); }
