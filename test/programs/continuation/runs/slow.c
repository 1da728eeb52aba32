#include "decoder.h"

#include <linux/netlink.h>
#include <sys/socket.h>

int main(void) {
  target("hello", 5);
  socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
  for (int i = 0; i < 8000; ++i)
    decode();
  return 0;
}
