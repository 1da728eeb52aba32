/* With GUARDED, a refused call hides the bug. */
#include "program.h"

#include <sys/inotify.h>

int target(const char *data, size_t size) {
#ifdef GUARDED
  if (inotify_init1(0) < 0)
    return -1;
#endif
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
