/* Nothing overflows, but _FORTIFY_SOURCE aborts on the size that is claimed. */
#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  char text[8];
  volatile size_t room = isTriggered(data, size) ? 8 + PLANTED : 8;
  return snprintf(text, room, "%d", size > 0); /* here */
}
