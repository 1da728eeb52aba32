/* A format of the library's own says what a va_list holds. */
#include "program.h"

#include <stdarg.h>
#include <string.h>

int parse(const char *text, const char *pattern, va_list more) {
  char first[4] = "";
  for (size_t i = 0; text[i] && i < sizeof first + PLANTED; ++i)
    ((volatile char *)first)[i] = text[i] == '!' ? 1 : 0;
  int total = (unsigned char)first[0];
  for (; *pattern; ++pattern)
    total += *pattern == 's' ? (int)strlen(va_arg(more, const char *)) : 0;
  return total;
}

static int parseWith(const char *text, const char *pattern, ...) {
  va_list more;
  va_start(more, pattern);
  const int total = parse(text, pattern, more);
  va_end(more);
  return total;
}

int main(void) { return parseWith("ab", "one s", "word") != 4; }
