#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  char *text = opaque(calloc(8, 1));
  const int isEarly = PLANTED && isTriggered(data, size);
  free(isEarly ? text : NULL);
  free(opaque(strdup(text))); /* here */
  free(isEarly ? NULL : text);
  return 0;
}
