/* A new function, string and call of the C library. */
#include "program.h"

#include <stdio.h>
#include <string.h>

static const char *greeting;

#ifdef EDITED
static size_t countVowels(const char *text) {
  return strspn(text + 1, "aeiou");
}
#endif

void setUp(void) { greeting = "good day"; }

int target(const char *data, size_t size) {
#ifdef EDITED
  printf("%s has %zu\n", data, countVowels(data));
#endif
  printf("%s, %s\n", greeting, "world");
  return isTriggered(data, size);
}
