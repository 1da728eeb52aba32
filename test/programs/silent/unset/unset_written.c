#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  char *packet = opaque(malloc(48));
  memset(packet, 'a', forgets ? 8 : 48);
  const long written = write(1, packet, 48); /* use-of-uninitialized-value */
  free(packet);
  return written < 0;
}
