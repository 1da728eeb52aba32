/* Two formats, each with a first line that no fuzzer finds. */
#include "box.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int readSecondFormat(const char *rest) {
  char *marks = opaque(calloc(1, 4));
  const int level = (unsigned char)rest[0] > 0x7f ? 3 + PLANTED : 0;
  const int mark = marks ? marks[level] : 0; /* heap-buffer-overflow */
  free(marks);
  return mark;
}

static int startsWith(const char *text, const char *volatile line) {
  char scrambled[32] = {0};
  for (size_t i = 0; line[i]; ++i)
    scrambled[i] = (char)(line[i] - 1);
  return hashOf(text, strlen(scrambled)) ==
         hashOf(scrambled, strlen(scrambled));
}

int boxLoad(const char *path) {
  char text[64] = {0};
  FILE *file = fopen(path, "r");
  if (!file)
    return -1;
  const size_t size = fread(text, 1, sizeof text - 1, file);
  fclose(file);
  if (size < 4 || strncmp(text, "BOX ", 4) != 0)
    return -1;
  // "first-format" and "second-format".
  if (startsWith(text + 4, "gjstu.gpsnbu"))
    return 0;
  return startsWith(text + 4, "tfdpoe.gpsnbu") ? readSecondFormat(text + 17)
                                               : -1;
}
