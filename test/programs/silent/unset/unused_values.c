/* Unset bytes are copied, masked off and returned. None is a fault. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

union handle {
  int number;
  void *pointer;
};
struct Pair {
  char key;
  int value;
};
struct Flags {
  void *owner;
  unsigned isDone : 1;
} *flags[8];
int count;

/* Some of these leave their word as the capture has filled it. */
void setUp(void) {
  for (int i = 0; i < 8; ++i) {
    flags[i] = opaque(malloc(sizeof **flags));
    flags[i]->owner = NULL;
    flags[i]->isDone = i % 2;
  }
}

/* A sparse set works whatever its table holds. */
static int isMember(const unsigned *sparse, const unsigned *dense,
                    unsigned key) {
  return sparse[key] < 1 && dense[sparse[key]] == key;
}

__attribute__((no_sanitize("memory"))) static void guess(const int *unset) {
  if (*unset == 1)
    ++count;
}

/* Its compilation must not follow every path from the unset word. */
static unsigned mix(const char *data, size_t size) {
  union {
    unsigned char bytes[4];
    unsigned whole;
  } word;
  word.bytes[0] = word.bytes[1] = word.bytes[2] = 1;
  word.bytes[3] = size ? data[0] : 0;
  unsigned hash = word.whole;
#define FOUR(step) step step step step
  FOUR(FOUR(FOUR(hash ^= hash >> 3;)))
  return hash;
}

void *handleOf(int number) {
  union handle handle;
  handle.number = number;
  return handle.pointer;
}

struct Pair pairOf(char key) {
  struct Pair pair;
  pair.value = (unsigned char)key;
  return pair;
}

int target(const char *data, size_t size) {
  unsigned *word = opaque(malloc(sizeof *word));
  *(unsigned char *)word = 1;
  if (*word == 0 || (*word & 0xff) > 7)
    ++count;
  for (int i = 0; i < 8; ++i)
    if (flags[i]->isDone)
      count += (int)(mix(data, size) % 2);
  unsigned sparse[4];
  const unsigned dense[4] = {3};
  sparse[3] = 0;
  count += isMember(opaque(sparse), dense, size % 4);
  int unset;
  guess(opaque(&unset));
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
