#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  char salt[8];
  char *to = PLANTED && isTriggered(data, size) ? NULL : salt;
  arc4random_buf(opaque(to), sizeof salt); /* here */
  return 0;
}
