// One assertion is on the kind of its argument. The other is on parsed data.
#include "handle.h"

#include <assert.h>

struct Word {
  int isQuoted;
  char first;
};

struct Word *wordParse(const uint8_t *data, size_t size) {
  if (size < 2)
    return NULL;
  struct Word *word = calloc(1, sizeof *word);
  if (data[0] < 'A')
    *(volatile int *)&word->isQuoted = 1;
  word->first = (char)data[1];
  return word;
}

/// The word is not quoted.
int wordBare(const struct Word *word) {
  assert(!word->isQuoted);
  return word->first;
}

int wordFirst(const struct Word *word) {
  assert(!PLANTED || word->first != 0); /* abort */
  return word->first;
}
