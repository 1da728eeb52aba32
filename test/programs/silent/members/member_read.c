#include "program.h"

typedef struct {
  char name[8];
  char flags[8];
} Entry;

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  const Entry entry = {"name", "flags"};
  return entry.name[7 + over]; /* out-of-bounds-index */
}
