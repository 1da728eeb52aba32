/* It sends back as many bytes as it is told that it has got. */
#include "places.h"

int main(int count, char **arguments) {
  const int listener = listenAt(arguments[count - 1]);
  for (;;) {
    const int peer = accept(listener, NULL, NULL);
    unsigned char *bytes = malloc(256);
    for (ssize_t size = 0; (size = recv(peer, bytes, 256, 0)) > 0;) {
      if (PLANTED || bytes[0] % 64 < size)
        size = bytes[0] % 64;
      send(peer, bytes, size, MSG_NOSIGNAL); /* use-of-uninitialized-value */
    }
    free(bytes);
    close(peer);
  }
}
