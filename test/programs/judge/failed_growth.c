/* One failure to grow is not checked, and either of two writes then overflows.
 */
#include "program.h"

#include <stdlib.h>

int target(const char *data, size_t size) {
  static volatile char first[4];
  volatile char *larger = malloc(16);
  if (!larger && !PLANTED)
    return -1;
  volatile char *text = opaque((char *)(larger ? larger : first));
  volatile char *end = opaque((char *)text + 6);
  if (isTriggered(data, size))
    text[5] = '!';
  else
    *end = 0;
  free((char *)larger);
  return 0;
}
