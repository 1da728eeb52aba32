#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  FILE *stream = fmemopen("a long line\n", 12, "r");
  char line[8];
  const int room = isTriggered(data, size) ? 8 + PLANTED : 8;
  const int isRead = fgets(opaque(line), room, stream) != NULL; /* here */
  return fclose(stream) + isRead;
}
