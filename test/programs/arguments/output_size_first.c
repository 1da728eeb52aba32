/* Two sizes follow two pointers, but both are the output's. Only the name of
 * the first can tell. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static size_t measure(const char *key) {
  const size_t length = strlen(key);
  return isTriggered(key, length) ? length + key[length + PLANTED] : length;
}

void parse(const char *key, char *out, size_t outSize, size_t maxLen) {
  memset(opaque(out), (int)measure(key), outSize < maxLen ? outSize : maxLen);
}

int main(void) {
  char *output = malloc(16);
  parse("a key with many letters", output, 8, 6);
  free(output);
  return 0;
}
