#include "program.h"

#include <assert.h>
#include <linux/netlink.h>
#include <sys/socket.h>

int target(const char *data, size_t size) {
  const int endpoint = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
  assert(endpoint >= 0 || !PLANTED);
  return isTriggered(data, size);
}
