#include "show.h"

#include <sys/file.h>

static int lock(int descriptor, int command, short type, off_t start,
                off_t size) {
  struct flock range = {type, SEEK_SET, start, size, 0};
  const int result = fcntl(descriptor, command, &range);
  printf("type %d from %ld for %ld\n", range.l_type, range.l_start,
         range.l_len);
  return result;
}

TARGET {
  const int first = open("data/text", O_RDWR);
  const int second = open("data/text", O_RDONLY);
  const int copy = dup(first);
  SHOW(flock(first, LOCK_SH) + flock(second, LOCK_SH | LOCK_NB));
  SHOW(flock(first, LOCK_EX | LOCK_NB));
  SHOW(flock(second, LOCK_EX | LOCK_NB));
  SHOW(flock(second, LOCK_UN) + flock(first, LOCK_EX));
  SHOW(flock(copy, LOCK_EX | LOCK_NB) + close(copy));
  SHOW(flock(second, LOCK_SH | LOCK_NB));
  SHOW(flock(second, 0));
  SHOW(flock(99, LOCK_SH));

  SHOW(lock(second, F_SETLK, F_WRLCK, 0, 0));
  SHOW(lock(first, F_SETLK, F_WRLCK, -1, 0));
  SHOW(lock(first, F_OFD_SETLK, F_WRLCK, 2, 8));
  SHOW(lock(first, F_OFD_SETLK, F_UNLCK, 4, 2));
  SHOW(lock(second, F_OFD_SETLK, F_RDLCK, 4, 2));
  SHOW(lock(second, F_OFD_SETLK, F_RDLCK, 5, 2));
  SHOW(lock(second, F_OFD_GETLK, F_RDLCK, 7, 0));
  SHOW(lock(second, F_SETLK, F_RDLCK, 0, 3));
  SHOW(lock(second, F_GETLK, F_RDLCK, 10, 0));
  close(first);
  SHOW(lock(second, F_SETLK, F_RDLCK, 0, 0));
  return (int)SHOW(flock(second, LOCK_EX | LOCK_NB));
}
