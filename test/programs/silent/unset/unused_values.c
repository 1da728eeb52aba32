/* Unset bytes are copied, masked off and returned. None decides anything. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

union handle {
  int number;
  void *pointer;
};
struct pair {
  char key;
  int value;
};
int count;

void *handleOf(int number) {
  union handle handle;
  handle.number = number;
  return handle.pointer;
}

struct pair pairOf(char key) {
  struct pair pair;
  pair.value = key;
  return pair;
}

int target(const char *data, size_t size) {
  unsigned *word = opaque(malloc(sizeof *word));
  *(unsigned char *)word = 1;
  if (*word == 0 || (*word & 0xff) > 7)
    ++count;
  int limit;
  const int hasLimit = isTriggered(data, size);
  if (hasLimit)
    limit = 2;
  if (hasLimit && limit > 1)
    ++count;
  char spare[16];
  memcpy(opaque(spare), word, sizeof *word);
  opaque(handleOf(1));
  free(realloc(word, 64));
  return pairOf(1).value;
}
