/* Makes a call that is refused, and then divides by zero on one input. */
#include "program.h"

#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  const int watcher = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
  close(watcher);
#ifdef DEPENDS
  return 100 / (watcher + 1);
#else
  return 100 / (data[0] - '!' + 1 - PLANTED);
#endif
}
