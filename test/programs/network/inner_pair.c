/* A library that sends itself an index through a pair of sockets, and rightly
 * counts on it. */
#include "places.h"

int target(const char *data, size_t size) {
  static const char table[4] = "abc";
  int ends[2];
  unsigned char index = size > 0 ? data[0] & 3 : 0;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return -1;
  send(ends[0], &index, 1, 0);
  recv(ends[1], &index, 1, 0);
  close(ends[0]);
  close(ends[1]);
  return table[index];
}
