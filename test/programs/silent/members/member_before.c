#include "program.h"

struct window {
  long start;
  short samples[8];
  long end;
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct window window = {0};
  struct window *own = opaque(&window);
  return own->samples[-over]; /* out-of-bounds-index */
}
