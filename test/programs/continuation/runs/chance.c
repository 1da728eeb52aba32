#include "program.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  unsigned long first = 0;
  unsigned long second = 0;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (getrandom(&first, sizeof first, 0) < 0 ||
      read(open("/dev/urandom", O_RDONLY), &second, sizeof second) < 0)
    return -1;
  assert(first != second);
  printf("%lu %lu %ld %ld\n", first, second, now.tv_nsec, clock());
  return isTriggered(data, size);
}
