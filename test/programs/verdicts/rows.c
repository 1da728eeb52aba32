/* The row's number is the buffer's size in one call. */
#include <stdlib.h>
#include <string.h>

#ifndef NUMBER
#define NUMBER row
#endif

static size_t width = 8;

int readRow(void *into, unsigned NUMBER) {
  memset(into, (int)NUMBER, width);
  return 0;
}

int main(void) {
  void *buffer = malloc(width);
  for (unsigned i = 6; i < 9; ++i)
    readRow(buffer, i);
  free(buffer);
  return 0;
}
