#include "decoder.h"

#include <stdlib.h>
#include <string.h>

int main(void) {
  char *buffer = strdup("hello");
  const int isEarly = target(buffer, 5) && PLANTED;
  free(isEarly ? buffer : NULL);
  decode();
  free(isEarly ? NULL : buffer);
  return 0;
}
