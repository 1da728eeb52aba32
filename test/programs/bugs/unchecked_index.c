/* Four missing checks, each of which shows at two lines. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

enum { room = 4, most = room - 1 + 2 * PLANTED };

struct Pair {
  char *key;
  char *value;
};

static void copyWord(const char *data, size_t length) {
  char word[room];
  size_t i = 0;
  for (; i < length; ++i)
    word[i] = data[i] == '\0' ? ' ' : data[i];
  word[i] = '\0';
  opaque(word);
}

static void quote(char *out, const char *data, size_t length) {
  while (length-- > 0 && *data != '\0')
    *out++ = *data++;
  *out++ = '"';
}

static void fill(struct Pair *pair, char part, size_t at) {
  if (part == 'k') {
    pair->key[at - 1] = '=';
    pair->key[at] = '\0';
  } else {
    memset(pair->value + at - 1, ';', 1);
    pair->value[at] = '\0';
  }
}

int target(const char *data, size_t size) {
  if (size < 2 || size - 1 > most)
    return 0;
  struct Pair pair = {opaque(malloc(room)), opaque(malloc(room))};
  if (data[0] == 'w')
    copyWord(data + 1, size - 1);
  else if (data[0] == 'q')
    quote(pair.key, data + 1, size - 1);
  else if (data[0] == 'k' || data[0] == 'v')
    fill(&pair, data[0], size - 1);
  free(opaque(pair.key));
  free(opaque(pair.value));
  return 0;
}
