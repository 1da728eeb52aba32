/* The library's loop was running at the capture, and trusts what the point
 * returns. */
#include "program.h"

#include <stdlib.h>

int count;

__attribute__((noinline)) int target(const char *data, size_t size) {
  return isTriggered(data, size) ? 8 : 2;
}

int main(void) {
  char *slots = opaque(calloc(PLANTED ? 8 : 9, 1));
  const int slot = target(opaque("hello"), 5);
  __atomic_fetch_add(slots, 1, __ATOMIC_SEQ_CST);
  count += slots[slot]; /* heap-buffer-overflow */
  free(slots);
  return count;
}
