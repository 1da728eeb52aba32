/* A client, which only takes an answer that has its question's random number.
 * Given a second argument, it is the server. Build it with TYPE set. */
#include "places.h"

#include <sys/random.h>

struct Packet {
  unsigned short number;
  unsigned char count;
  char text[61];
};

int main(int count, char **arguments) {
  struct Packet packet = {0};
  if (count > 2) {
    const int own = listenAt(arguments[1]);
    union Address from;
    socklen_t size = sizeof from;
    puts("ready");
    fclose(stdout);
    recvfrom(own, &packet, sizeof packet, 0, &from.any, &size);
    packet.count = 4;
    return sendto(own, &packet, sizeof packet, 0, &from.any, size) < 0;
  }
  if (count < 2)
    return 2;
  const int own = connectTo(arguments[1]);
  unsigned short number = 0;
  if (getrandom(&number, sizeof number, 0) < 0)
    return 1;
  packet.number = number;
  send(own, &packet, sizeof packet, 0);
  while (recv(own, &packet, sizeof packet, 0) != sizeof packet ||
         packet.number != number) {
  }
  char *text = opaque(malloc(8));
  const size_t size = packet.count % (PLANTED ? 32 : 8);
  memcpy(text, packet.text, size); /* heap-buffer-overflow */
  free(text);
  return 0;
}
