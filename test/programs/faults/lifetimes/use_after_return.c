#include "program.h"

static int kept = 2;

static int *choose(int isLocal) {
  int local = 1;
  return opaque(isLocal ? &local : &kept);
}

int target(const char *data, size_t size) {
  int *(*volatile inOwnFrame)(int) = choose;
  const int *chosen = inOwnFrame(PLANTED && isTriggered(data, size));
  return *chosen; /* here */
}
