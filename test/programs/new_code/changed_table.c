/* A constant gets other content, and the state points to it. */
#include "program.h"

#ifdef EDITED
static const int weights[] = {10, 20, 30};
#else
static const int weights[] = {1, 2, 3};
#endif
static const int *chosen;

void setUp(void) { chosen = opaque((void *)&weights[1]); }

int target(const char *data, size_t size) {
  return *chosen + weights[size % 3] + (chosen == &weights[1]) + data[0];
}
