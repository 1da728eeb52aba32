/* Ends only where it can make a socket, which a replay cannot. */
#include "decoder.h"

#include <sys/socket.h>

int main(void) {
  target("hello", 5);
  volatile int isReal = socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
  do
    decode();
  while (!isReal);
  return 0;
}
