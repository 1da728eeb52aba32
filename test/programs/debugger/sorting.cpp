// Its fault is in a callback from the C library. Before that it makes a system
// call, throws, and writes to the snapshot, each of which takes a signal.
#include "program.h"

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

struct Table {
  int ranks[4];
};

Table *table;
int comparisons;

void setUp() {
  table = new Table{{7, 8, 9, 10}};
  comparisons = 100;
}

static int compare(const void *first, const void *second) {
  ++comparisons;
  const int index = 3 + (PLANTED && *static_cast<const char *>(first) == '!');
  return table->ranks[index] + *static_cast<const char *>(second);
}

int target(const char *data, size_t size) {
  char pair[2] = {size > 0 ? data[0] : ' ', ' '};
  try {
    if (getppid() > 0)
      throw std::runtime_error("caught at once");
  } catch (const std::exception &) {
    std::qsort(pair, 2, 1, compare);
  }
  return pair[0];
}
