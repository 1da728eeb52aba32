#include "table.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  buildTable(&record, 0);
  return 0;
}
