#include "program.h"

static const short primes[] = {2, 3, 5, 7, 11};

int target(const char *data, size_t size) {
  if (size == 0)
    return 0;
  return primes[(unsigned char)data[0] % (5 + PLANTED)]; /* here */
}
