/* The work that each library here does on its data, however that comes. Its bug
 * needs other content than the hosts', and more of it. */
#pragma once

#include "program.h"

#include <stdlib.h>

enum { WordRoom = 40 };

static inline int copyWord(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return size > 1 && data[1] == 'e';
  char *word = (char *)opaque(malloc(WordRoom));
  for (size_t i = 0; i < size && i < WordRoom + PLANTED; ++i)
    word[i] = data[i];
  free(word);
  return 2;
}
