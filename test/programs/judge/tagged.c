/* A part of a program, which always passes a tag of four letters. */
#include "program.h"

#include <string.h>

int parseTag(const char *tag) {
  static const volatile char sizes[2] = {1, 2};
  char letters[4];
  memcpy(opaque(letters), tag, sizeof letters);
  return sizes[letters[0] == '!' ? 1 + PLANTED : 0];
}
