/* Makes a call that is refused, and then divides by zero on one input. */
#include "program.h"

#include <sys/inotify.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  const int watcher = inotify_init1(0);
  close(watcher);
#ifdef DEPENDS
  return 100 / (watcher + 1);
#else
  return 100 / (data[0] - '!' + 1 - PLANTED);
#endif
}
