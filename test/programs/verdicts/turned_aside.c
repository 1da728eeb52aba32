/* With GUARDED, a refused call hides the bug. */
#include "program.h"

#include <linux/netlink.h>
#include <sys/socket.h>

int target(const char *data, size_t size) {
#ifdef GUARDED
  if (socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC) < 0)
    return -1;
#endif
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
