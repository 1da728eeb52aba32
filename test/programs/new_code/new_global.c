/* New variables, one of which starts with addresses in it. */
#include "program.h"

static int calls;

void setUp(void) { calls = 7; }

#ifdef EDITED
static int twice(int number) { return 2 * number; }
int total = 100;
struct {
  int *counter;
  int (*apply)(int);
} settings = {&calls, twice};
#endif

int target(const char *data, size_t size) {
  calls += isTriggered(data, size);
#ifdef EDITED
  total += settings.apply(*settings.counter);
  return total;
#else
  return calls;
#endif
}
