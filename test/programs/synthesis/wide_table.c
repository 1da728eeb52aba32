// Most indexes that are out of range read some part of another, large variable.
#include "handle.h"

volatile char before[16 << 20] = {0};
volatile char between[64 << 10] = {0};
volatile char beside[1 << 10] = {0};
volatile long codes[8] = {0};
volatile char after[16 << 20] = {0};

/// `status` is one that the library has returned, from 2 down.
long codeOf(int status) { return codes[2L - status]; }

long checkedCodeOf(unsigned status) {
  return status < 8 + PLANTED ? codes[status] : -1; /* global-buffer-overflow */
}
