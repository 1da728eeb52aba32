// The declaration offers the mode, and some data then lead to a null pointer.
#include "handle.h"

enum Casing { AsGiven, Upper };

int letterOf(enum Casing casing, const uint8_t *data, size_t size) {
  static const char *volatile names[4] = {"A", "B", "C"};
  if (casing != Upper || size == 0)
    return 0;
  return *names[data[0] & (PLANTED ? 3 : 1)]; /* segv */
}
