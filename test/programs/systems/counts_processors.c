#include "program.h"

#include <sys/syscall.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  unsigned long set[64] = {0};
  int count = isTriggered(data, size);
  syscall(SYS_sched_getaffinity, 0, sizeof set, set);
  for (int i = 0; i < 64; ++i)
    count += __builtin_popcountl(set[i]);
  return count;
}
