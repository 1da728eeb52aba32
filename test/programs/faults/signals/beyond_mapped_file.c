#include "program.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  FILE *file = tmpfile();
  const char *pages = mmap(NULL, 8192, PROT_READ, MAP_SHARED, fileno(file), 0);
  const int isShort = PLANTED && isTriggered(data, size);
  if (ftruncate(fileno(file), isShort ? 4096 : 4097) != 0)
    return 1;
  const int last = pages[8191] != 0; /* here */
  fclose(file);
  return last;
}
