/* A format that is kept for a later call of printf. */
#include "program.h"

#include <stdio.h>

static const char *numberFormat;

int parse(const char *text, const char *format) {
  char first[4] = "";
  for (size_t i = 0; text[i] && i < sizeof first + PLANTED; ++i)
    ((volatile char *)first)[i] = text[i] == '!' ? 1 : 0;
  numberFormat = format;
  return first[0];
}

int main(void) { return parse("ab", "%d\n") + (printf(numberFormat, 1) < 0); }
