/* The buffer and its length come after the registers have run out. */
#include "program.h"

#include <assert.h>

struct Wide {
  long values[3];
};

struct Wide parse(long a, long b, long c, long d, long e, struct Wide wide,
                  const unsigned char *bytes, int length, long after) {
  assert(a + b + c + d + e == 15 && wide.values[2] == 8 && after == 9);
  if (isTriggered((const char *)bytes, length))
    wide.values[0] = bytes[length - 1 + PLANTED];
  return wide;
}

int main(void) {
  const unsigned char bytes[] = {1, 2, 3, 4};
  parse(1, 2, 3, 4, 5, (struct Wide){{6, 7, 8}}, bytes, sizeof bytes, 9);
  return 0;
}
