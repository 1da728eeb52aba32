/* One copy lacks its terminator, and two functions read it. With PLANTED=2, the
   copy is not meant to have one, and both readers are wrong. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static __attribute__((noinline)) char *textOf(const char *data, size_t size) {
  char *text = opaque(malloc(size + (PLANTED != 2)));
  memcpy(text, data, size);
  if (!PLANTED)
    text[size] = 0;
  return text;
}

static __attribute__((noinline)) int measure(const char *text) {
  return (int)strlen(text) + 1;
}

static __attribute__((noinline)) int hasColon(const char *text) {
  return strchr(text, ':') != NULL;
}

int target(const char *data, size_t size) {
  if (size == 0 || (data[0] != '!' && data[0] != '#'))
    return 0;
  char *text = textOf(data, size);
  const int result = data[0] == '!' ? measure(text) : hasColon(text);
  free(text);
  return result;
}
