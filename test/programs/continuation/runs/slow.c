#include "decoder.h"

#include <sys/socket.h>

int main(void) {
  target("hello", 5);
  socket(AF_UNIX, SOCK_STREAM, 0);
  for (int i = 0; i < 8000; ++i)
    decode();
  return 0;
}
