/* The puzzle of mem.c, behind a hard comparison. */
#include "table.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  if (maskedWord(&record, 0) == 0x1badb002)
    buildTable(&record, 4);
  return 0;
}
