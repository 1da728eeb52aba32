/* Writes to the heap, a mapping and a file, all of which have vast areas. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int target(const char *data, size_t size) {
  enum { Size = 3 << 20 };
  if (!isTriggered(data, size))
    return 0;
  char *block = opaque(calloc(Size, 1));
  char *mapped = mmap(NULL, Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(mapped, block, Size);
  FILE *file = tmpfile();
  fwrite(mapped, 1, Size, file);
  fclose(file);
  munmap(mapped, Size);
  block[Size - 1 + PLANTED] = 1;
  free(opaque(block));
  return 0;
}
