#include "program.h"

#include <stdio.h>
#include <stdlib.h>

void *mallocx(size_t size, int flags);
void *rallocx(void *block, size_t size, int flags);
size_t sallocx(const void *block, int flags);
void sdallocx(void *block, size_t size, int flags);

enum { AlignedTo64 = 6, Zeroed = 0x40 };

static char *early;

void setUp(void) { early = mallocx(10, Zeroed); }

int target(const char *data, size_t size) {
  char *grown = rallocx(opaque(malloc(4)), 100, AlignedTo64 | Zeroed);
  printf("%d %d %d\n", (int)((size_t)grown % 64), grown[99] + early[9],
         sallocx(grown, 0) >= 100);
  grown[isTriggered(data, size) ? 99 + PLANTED : 0] = 1;
  free(early);
  sdallocx(opaque(malloc(8)), 8, 0);
  free(grown);
  return 0;
}
