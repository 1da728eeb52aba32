#include "program.h"

struct Window {
  long start;
  short samples[8];
  long end;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct Window window = {0};
  struct Window *own = opaque(&window);
  return own->samples[-over]; /* out-of-bounds-index */
}
