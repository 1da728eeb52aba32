/* Preloaded, it makes a disk full for the files whose paths hold $FULL_PATHS:
 * each takes one byte and no more. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int isFull(int descriptor) {
  char link[32];
  char path[PATH_MAX] = "";
  const char *part = getenv("FULL_PATHS");
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return part && readlink(link, path, sizeof path - 1) > 0 &&
         strstr(path, part);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
  if (!isFull(descriptor))
    return syscall(SYS_write, descriptor, bytes, size);
  if (lseek(descriptor, 0, SEEK_CUR) == 0)
    return syscall(SYS_write, descriptor, bytes, size > 0);
  errno = ENOSPC;
  return -1;
}
