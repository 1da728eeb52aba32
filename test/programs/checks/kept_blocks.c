/* Each block stays within reach in another way. PLANTED frees the holder of
 * one. */
#include "program.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void **older;
static _Thread_local void *volatile ownCopy;
static char *volatile middle;
static volatile uintptr_t tagged;
static char packed[16];

void setUp(void) { older = (void **)calloc(1, sizeof *older); }

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  *older = malloc(8);
  ownCopy = malloc(8);
  middle = (char *)opaque(malloc(8)) + 8;
  tagged = (uintptr_t)malloc(8) | 0xfff9ULL << 48;
  void *block = malloc(8);
  memcpy((char *)opaque(packed) + 3, (const void *)&block, sizeof block);
  void **page = (void **)mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = malloc(8);
  int queue[2];
  block = malloc(8);
  if (pipe(queue) != 0 ||
      write(queue[1], (const void *)&block, sizeof block) < 0)
    free(block);
  if (size > 1 && data[1] == 'p')
    return mprotect((void *)page, 4096, PROT_NONE);
  if (PLANTED)
    free((void *)older);
  return 0;
}
