#include "program.h"

#include <stdio.h>
#include <string.h>

struct Record {
  char kind;
  int value;
};

int target(const char *data, size_t size) {
  struct Record record;
  if (!(PLANTED && isTriggered(data, size)))
    memset(&record, 0, sizeof record);
  record.kind = 1;
  record.value = 2;
  fwrite(&record, sizeof record, 1, stdout); /* use-of-uninitialized-value */
  return 0;
}
