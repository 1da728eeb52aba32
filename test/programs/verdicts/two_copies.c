#include "program.h"

#include <stdlib.h>
#include <string.h>

static char *title;
static char *author;

void setUp(void) {
  title = malloc(PLANTED ? 1 : 4096);
  author = malloc(PLANTED ? 2 : 4096);
}

int target(const char *data, size_t size) {
  if (size > 0 && data[0] == '!')
    memcpy(title, data, size);
  else if (size > 0 && data[0] == '#')
    memcpy(author, data, size);
  return 0;
}
