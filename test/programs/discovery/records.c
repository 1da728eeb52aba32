#include "records.h"
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int recordsSetName(const char *name) { return strlen(name) > 100; }

/* Needs at least 4 bytes. */
int recordsParseHeader(const unsigned char *bytes, size_t size) {
  if (bytes[3] == '!')
    return bytes[size - 1 + PLANTED];
  return bytes[0] == '#' ? 2 : 0;
}

/* It calls itself, which must not upset the count of its memory operations. */
static int countLines(const unsigned char *bytes, size_t size, int most) {
  const unsigned char *end = memchr(bytes, '\n', size);
  if (!end || most == 0)
    return 0;
  return 1 + countLines(end + 1, size - (end + 1 - bytes), most - 1);
}

int recordsLoad(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return -1;
  unsigned char buffer[64];
  const size_t size = fread(buffer, 1, sizeof buffer, file);
  fclose(file);
  if (size < 4)
    return -1;
  unsigned char *bytes = malloc(size);
  memcpy(bytes, buffer, size);
  const int result =
      recordsParseHeader(bytes, size) + countLines(bytes, size, 9);
  free(bytes);
  return result;
}
