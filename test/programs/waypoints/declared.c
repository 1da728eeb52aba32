/* The code tells how far each score is from its mark. Nothing else does. */
#include "puzzle.h"

#include <invivo/waypoints.h>

static uint64_t sum(uint64_t aggregate, uint64_t value) {
  return aggregate + value;
}
static uint64_t last(uint64_t aggregate, uint64_t value) {
  (void)aggregate;
  return value;
}
static uint64_t crashing(uint64_t aggregate, uint64_t value) {
  return aggregate | value | *(uint64_t *)opaque(NULL);
}

INVIVO_DOMAIN(distance, invivo_reduce_min, UINT64_MAX);
INVIVO_DOMAIN(size, invivo_reduce_max, 0);
INVIVO_DOMAIN(highest, invivo_reduce_max, 0);
INVIVO_DOMAIN(bits, invivo_reduce_union, 0);
INVIVO_DOMAIN(magnitudes, invivo_reduce_magnitudes, 0);
INVIVO_DOMAIN(sum, sum, 0);
INVIVO_DOMAIN(last, last, 0);
INVIVO_DOMAIN(crashing, crashing, 0);
INVIVO_DOMAIN(boundless, invivo_reduce_max, 0);

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  unsigned distance = 0;
  for (unsigned place = 0; place < 8; ++place) {
    const unsigned own = scoreAt(&record, place) ^ 0x5a;
    distance += own;
    invivo_add(distance, 0, own); /* distance */
    invivo_maximize(highest, 7, record.bytes[place]);
    invivo_union(bits, UINT64_MAX, record.bytes[place]);
    invivo_set(size, 0, size);
  }
  invivo_set(magnitudes, 0, size);
  invivo_set(sum, 0, size);
  invivo_set(last, 0, size);
  invivo_set(crashing, 0, size);
  for (uint64_t key = 0; size == 1 && data[0] == '!' && key <= 1 << 16; ++key)
    invivo_set(boundless, key, 1);
  mark(2040, 2040 - distance / 16);
  return 0;
}
