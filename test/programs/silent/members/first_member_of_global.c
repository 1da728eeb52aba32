#include "program.h"

struct State {
  int first[4];
  int last;
} state;

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  state.first[3 + over] = 1; /* out-of-bounds-index */
  return 0;
}
