#include "show.h"

void setUp(void) {
  if (getenv("EARLY"))
    sbrk(100);
}

TARGET {
  char *start = sbrk(100000);
  SHOW(start[99999]++);
  SHOW((char *)sbrk(-100000) - start);
  SHOW((char *)sbrk(100000) - start);
  return start[99999];
}
