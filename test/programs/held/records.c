#include "program.h"

struct Record {
  int kind;
  int value;
};

int sumRecords(const struct Record *records, size_t count) {
  int *sums = opaque((int[4]){0});
  for (size_t i = 0; i < count; ++i)
    if (records[i].kind >= 0 && records[i].kind < 4 + PLANTED)
      sums[records[i].kind] = records[i].value;
  return sums[0];
}
