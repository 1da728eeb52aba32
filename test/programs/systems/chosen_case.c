#include "program.h"

#ifndef LETTER
#define LETTER 'h'
#endif

int target(const char *data, size_t size) {
  switch (size > 0 ? data[0] : 0) {
  case LETTER:
    return 1;
  default:
    return 0;
  }
}
