#include "letters.h"
#include "program.h"

#include <stdlib.h>

void takeLetter(void *state, int letter) {
  int *last = state;
  if (*last == '!' && letter == '?')
    widen(letter);
  if (letter == '\x7f')
    exit(3);
  *last = letter;
}

void widen(int letter) {
  char *wide = opaque(malloc(4));
  wide[letter == '?' ? 3 + PLANTED : 0] = 0;
  free(wide);
}
