#include "program.h"

#include <stdio.h>
#include <stdlib.h>

int target(const char *data, size_t size) {
  char *text = opaque(calloc(8, 1));
  const int isEarly = PLANTED && isTriggered(data, size);
  free(isEarly ? text : NULL);
  fprintf(stdout, "%*d%% %s\n", 3, 1, text); /* here */
  free(isEarly ? NULL : text);
  return 0;
}
