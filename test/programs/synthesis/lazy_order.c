// Invented memory keeps what was stored or copied there, and a string ends.
#include "handle.h"

struct Record {
  uint64_t stored;
  char copied[8];
  uint32_t read;
  const char *name;
};

int recordCheck(struct Record *record) {
  char copy[8];
  const uint32_t first = record->read;
  *(volatile uint64_t *)&record->stored = 7;
  memcpy(record->copied, "1234567", sizeof copy);
  memcpy(copy, record->copied, sizeof copy);
  if (*(volatile uint64_t *)&record->stored != 7 || copy[2] != '3' ||
      *(volatile uint32_t *)&record->read != first)
    abort();
  if (strcmp(record->name, "magic") == 0)
    return *(volatile int *)NULL; /* segv */
  return 0;
}
