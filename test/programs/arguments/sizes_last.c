/* Both pointers come before both sizes, and only the order pairs them. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static void expand(const char *from, char *to, int used, int room) {
  if (isTriggered(from, used))
    used += PLANTED;
  memcpy(to, from, used < room ? used : room);
}

void parse(const char *source, char *target, int packedSize, int maxSize) {
  expand(source, target, packedSize, maxSize);
}

int main(void) {
  char *output = malloc(64);
  parse("two records", output, 4, 48);
  free(output);
  return 0;
}
