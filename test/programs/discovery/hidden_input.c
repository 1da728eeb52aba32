/* The library finds its input by itself, so only a helper takes any data. */
#include "program.h"

#include <stdio.h>

static int scanSettings(const char *text, size_t size) {
  return isTriggered(text, size) ? text[size] : 0;
}

int start(void) {
  char text[64];
  FILE *file = fopen("input.txt", "r");
  if (!file)
    return 1;
  const size_t size = fread(text, 1, sizeof text - 1, file);
  fclose(file);
  text[size] = 0;
  return scanSettings(text, size);
}
