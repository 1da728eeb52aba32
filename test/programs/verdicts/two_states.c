/* The first call's fault needs a refused system call, and the second's does
 * not. */
#include "program.h"

#include <sys/inotify.h>

int parse(int watches, const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  const int divisor = watches > 1 ? inotify_init1(0) + 1 : 1 - PLANTED;
  return 100 / divisor;
}

int main(void) { return parse(2, "hello", 5) + parse(1, "hello", 5); }
