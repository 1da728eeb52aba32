/* Variables that start with addresses, and are never written, change. */
#include "program.h"

#include <string.h>

#ifdef EDITED
const char *names[] = {"bye", "hi", "hello"};
const char *vowels = "aeiou";
#else
const char *names[] = {"bye", "hi"};
const char *vowels = "ao";
#endif

int target(const char *data, size_t size) {
  int result = (int)(strcspn(data, vowels) + size);
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
    result += strcmp(names[i], data) == 0 ? 100 : 0;
  return result;
}
