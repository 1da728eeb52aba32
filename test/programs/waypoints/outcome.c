/* Each letter runs blocks of its own, and has an outcome of its own. */
#include "program.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef ASSUMES
#include <invivo/waypoints.h>
#else
#define invivo_assume(condition)
#endif

struct Status {
  int errors;
};

int check(const char *data, size_t size, struct Status *status) {
  switch (size > 0 ? data[0] : 0) {
  case 'n':
    return -1;
  case 'z':
    return 0;
  case 'e':
    status->errors = 1;
    return 1;
#ifdef MAPS
  case 'u':
    munmap(status, sizeof *status);
    return 1;
#endif
  case 'x':
    exit(1);
  default:
    invivo_assume(size != 1 || data[0] != 'a');
    return size == 1 ? 2 : 1;
  }
}
