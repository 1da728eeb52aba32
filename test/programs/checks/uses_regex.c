/* glibc loses blocks of its own when an allocation fails in regcomp or setenv.
   PLANTED loses one that the C library has made for it. */
#include "program.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  regex_t pattern;
  if (setenv("A", "b", 1) != 0 || setenv("A", "c", 1) != 0)
    return -1;
  char *copy = strndup(data, size); /* leak */
  if (!copy)
    return -1;
  const int failed = regcomp(&pattern, "(a|b)*c[0-9]+", REG_EXTENDED);
  if (!failed)
    regfree(&pattern);
  if (!failed || !PLANTED)
    free(opaque(copy));
  return failed;
}
