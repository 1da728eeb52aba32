/* An insertion sort of up to 64 bytes. Returns how often it moves one. */
#include "program.h"

int target(const char *data, size_t size) {
  unsigned char sorted[64];
  int moves = 0;
  for (size_t count = 0; count < size && count < sizeof sorted; ++count) {
    const unsigned char next = data[count];
    size_t at = count;
    for (; at > 0 && sorted[at - 1] > next; --at, ++moves)
      sorted[at] = sorted[at - 1];
    sorted[at] = next;
  }
  return moves;
}
