/* A million calls that are alike, and three that are not: one from another
 * caller, one in another state and one with another kind of input. The planted
 * bug needs the second's state and the third's input. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  long calls;
  char *table;
} Reader;

static int isLenient;

static unsigned hashOf(const char *data, size_t size) {
  unsigned hash = 2166136261U;
  for (size_t i = 0; i < size; ++i)
    hash = (hash ^ (unsigned char)data[i]) * 16777619U;
  return hash;
}

int parseRecord(Reader *reader, const char *data, size_t size) {
  ++reader->calls;
  if (hashOf(data, size) != hashOf("<rare kind/>", 12))
    return 0;
  if (isLenient)
    return reader->table[8 - 1 + PLANTED];
  return 1;
}

__attribute__((noinline)) static int parseOnce(Reader *reader,
                                               const char *text) {
  return parseRecord(reader, text, strlen(text)) != 0;
}

int main(void) {
  Reader reader = {0, calloc(8, 1)};
  char *text = malloc(32);
  int total = 0;
  for (int i = 0; i < 1000000; ++i) {
    isLenient = i == 600000;
    int size =
        snprintf(text, 32, i == 800000 ? "<rare kind/>" : "record %d", i);
    total += parseRecord(&reader, text, size);
    if (i == 400000)
      total += parseOnce(&reader, "another caller");
  }
  printf("%d of %ld\n", total, reader.calls);
  free(text);
  free(reader.table);
  return 0;
}
