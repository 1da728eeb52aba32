#include "program.h"

#include <string.h>

static char *name(int isLocal) {
  static char kept[2000];
  char local[2000];
  return memset(opaque(isLocal ? local : kept), 0, 2000);
}

int target(const char *data, size_t size) {
  char *(*volatile inOwnFrame)(int) = name;
  char *chosen = inOwnFrame(PLANTED && isTriggered(data, size));
  chosen[size % 100] = 1; /* here */
  return 0;
}
