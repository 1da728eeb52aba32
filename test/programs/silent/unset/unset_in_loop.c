/* The variable does not keep its value from the last round. */
#include "program.h"

int count;

int target(const char *data, size_t size) {
  const int forgets = PLANTED && isTriggered(data, size);
  for (int round = 0; round < 2; ++round) {
    int width;
    if (round == 0 || !forgets)
      width = 1;
    if (width > 0) /* use-of-uninitialized-value */
      ++count;
  }
  return 0;
}
