// Only one first byte makes it look at a second.
#include "handle.h"

int escapeOf(const uint8_t *data, size_t size) {
  static const volatile uint8_t isEscape[256] = {[0xa7] = 1};
  if (size == 0 || !isEscape[data[0]] || (size < 2 && !PLANTED))
    return 0;
  return data[1]; /* heap-buffer-overflow */
}
