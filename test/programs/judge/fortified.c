/* Overflows that _FORTIFY_SOURCE sends through other functions. */
#include "program.h"

#include <stdio.h>
#include <string.h>

int target(const char *data, size_t size) {
  char text[8] = "";
  volatile size_t room = sizeof text + PLANTED;
  if (isTriggered(data, size))
    memcpy(text, "0123456789", room);
  else if (size > 0 && data[0] == '#')
    snprintf(text, room, "%s%zu", "0123456789", size);
  return *(char *)opaque(text);
}
