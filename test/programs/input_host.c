/* For a build with the real AddressSanitizer: passes its argument, in a block
 * of just that size. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

__attribute__((weak)) void setUp(void) {}

int main(int count, char **arguments) {
  const size_t size = strlen(arguments[count - 1]);
  char *data = malloc(size);
  memcpy(data, arguments[count - 1], size);
  setUp();
  target(data, size);
  free(data);
  return 0;
}
