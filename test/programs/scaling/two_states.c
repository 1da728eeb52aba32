/* With REFUSES set, every call fails at once. The planted bug needs the first
 * argument to start and to end in a certain way. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static int refuses;

void setUp(void) { refuses = getenv("REFUSES") != NULL; }

int parse(const char *text, const char *mode) {
  if (refuses)
    return -1;
  const size_t size = strlen(text);
  if (size > 1 && text[0] == '<' && text[size - 1] == '>')
    return text[size + PLANTED];
  return mode[0] == 'r';
}

int target(const char *data, size_t size) {
  return size > 0 ? parse(data, "read only") : 0;
}
