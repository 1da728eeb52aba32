#include "show.h"

#include <sys/uio.h>

/// Linux 6.6 and later have it, and a replay always does.
enum { Fchmodat2 = 452 };
static int hasFchmodat2;

void setUp(void) {
  hasFchmodat2 = syscall(Fchmodat2, AT_FDCWD, "", 0, 0) < 0 && errno == ENOENT;
}

TARGET {
  char bytes[4] = "";
  const struct iovec part = {bytes, 3};
  const int file = open("data/text", O_RDWR);
  SHOW(preadv2(file, &part, 1, 2, 0));
  puts(bytes);
  SHOW(preadv2(file, &part, 1, -1, 0));
  SHOW(pwritev2(file, &part, 1, -1, RWF_DSYNC));
  SHOW(pwritev2(file, &part, 1, 0, RWF_APPEND));
  SHOW(preadv2(file, &part, 1, -2, 0));
  SHOW(lseek(file, 0, SEEK_CUR));
  showFile("data/text");
  if (!hasFchmodat2)
    return 0;
  SHOW(syscall(Fchmodat2, AT_FDCWD, "data/link", 0600, AT_SYMLINK_NOFOLLOW));
  SHOW(syscall(Fchmodat2, AT_FDCWD, "data/other", 0600, 1));
  SHOW(syscall(Fchmodat2, file, "", 0640, AT_EMPTY_PATH));
  struct stat status;
  fstat(file, &status);
  return (int)SHOW(status.st_mode & 0777);
}
