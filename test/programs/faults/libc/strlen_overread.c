#include "program.h"

#include <string.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  return (int)(PLANTED ? strlen(data) : strnlen(data, size)); /* here */
}
