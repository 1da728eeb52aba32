/* One cursor is read at two lines, with one check missing for both. */
#include "program.h"

int target(const char *data, size_t size) {
  if (!isTriggered(data, size) || (!PLANTED && size < 7))
    return 0;
  const volatile unsigned char *at = (const unsigned char *)data + 5;
  const int high = *at++;
  const int low = *at++;
  return high * 256 + low;
}
