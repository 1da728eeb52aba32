/* A constant grows, and another points to it. With HELD, the state does too. */
#include "program.h"

#ifdef EDITED
static const int weights[] = {1, 2, 3, 4, 5, 6};
#else
static const int weights[] = {1, 2, 3};
#endif
const int *const tables[] = {weights, weights + 1};
const void *held;

#ifdef HELD
void setUp(void) { held = weights; }
#endif

int target(const char *data, size_t size) {
  const int *const *table = (const int *const *)opaque((void *)tables);
  return (*table)[size % (sizeof weights / sizeof *weights)] + data[0];
}
