/* Has lines for each colour, and two unreached branches of different weights.
 */
#include "program.h"

#include <string.h>

static int decode(int total) {
  total *= 3;
  total += 5;
  total ^= 7;
  total -= 9;
  return total;
}

int target(const char *data, size_t size) {
  if (size == 0)
    return 0;
  if (size == 777)
    return 1;
  if (size == 999)
    return decode(data[0]);
  if (data[0] == '?')
    return 2;
  if (size >= 8 && memcmp(data, "<script>", 8) == 0)
    return data[size - 1 + PLANTED]; /* here */
  return 3;
}
