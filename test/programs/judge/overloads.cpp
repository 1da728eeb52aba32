// Two functions of one name, each with a bug of its own in the same words.
#include "program.h"

#include <cstdlib>

[[gnu::noinline]] static void store(volatile char *to, int at) { to[at] = 1; }
[[gnu::noinline]] static void store(volatile char *to, long at) { to[at] = 2; }

int target(const char *data, size_t size) {
  char *block = static_cast<char *>(opaque(std::malloc(4)));
  if (isTriggered(data, size))
    store(block, 3 + PLANTED);
  else if (size > 0 && data[0] == '#')
    store(block, 3L + PLANTED);
  std::free(block);
  return 0;
}
