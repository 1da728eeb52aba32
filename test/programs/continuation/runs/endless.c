/* Ends only where it can make that socket, which a replay cannot. */
#include "decoder.h"

#include <linux/netlink.h>
#include <sys/socket.h>

int main(void) {
  target("hello", 5);
  volatile int isReal = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC) >= 0;
  do
    decode();
  while (!isReal);
  return 0;
}
