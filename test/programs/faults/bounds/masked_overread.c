/* The last word of the key is read whole. The twin masks off what lies past the
 * end; the bug keeps one such byte. */
#include "program.h"

#include <stdint.h>

#ifndef WORD
#define WORD uint32_t
#define BYTES 3
#endif

#define KEEP(bytes) ((UINT64_C(1) << (8 * ((bytes) + PLANTED))) - 1)
#define LAST(type, bytes) (*(const type *)data & (type)KEEP(bytes))

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  if (size == BYTES)
    return LAST(WORD, BYTES) % 251 == 0; /* here */
  return 1;
}
