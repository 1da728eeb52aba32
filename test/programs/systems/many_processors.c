/* Preloaded, it makes the machine seem to have 2000 processors. */
#include <errno.h>
#include <string.h>
#include <sys/types.h>

// NOLINTNEXTLINE(readability-identifier-naming)
int sched_getaffinity(pid_t process, size_t size, void *set) {
  enum { Bytes = 2000 / 8 };
  if (size < Bytes || process < 0) {
    errno = EINVAL;
    return -1;
  }
  memset(set, 0, size);
  memset(set, 0xff, Bytes);
  return 0;
}
