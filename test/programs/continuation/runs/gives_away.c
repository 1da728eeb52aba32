#include "program.h"

#include <stdlib.h>
#include <string.h>

int main(void) {
  char *buffer = strdup("hello");
  if (!target(buffer, 5) || PLANTED)
    free(buffer);
  return 0;
}
