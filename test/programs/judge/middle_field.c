/* Nothing bounds the field between the brackets. With PLANTED=2, another kind
   of field has a bug of its own. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

int target(const char *data, size_t size) {
  const char *end = size > 5 ? memchr(data, ']', size) : NULL;
  if (!end || end < data + 2 || data[1] != '[' || data[size - 1] != '.')
    return 0;
  const size_t length = end - data - 2;
  char *name = opaque(malloc(8));
  if (data[0] == 'n' && (PLANTED || length < 8)) {
    memcpy(name, data + 2, length);
    name[length] = 0;
  } else if (data[0] == 'v' && (PLANTED == 2 || length <= 8)) {
    memset(name, '*', length);
  }
  free(opaque(name));
  return 0;
}
