/* Built twice. With a larger SIZE in the other file, the linker keeps that. */
#include "program.h"

#ifndef SIZE
#define SIZE 16
#endif

int counts[SIZE];

#ifndef OTHER
int target(const char *data, size_t size) {
  return ++((int *)opaque(counts))[isTriggered(data, size) ? 15 + PLANTED : 0];
}
#endif
