#include "program.h"

int target(const char *data, size_t size) {
  char copy[] = "text";
  char *text = opaque(PLANTED ? "text" : copy);
  if (isTriggered(data, size))
    text[0] = 'n'; /* here */
  return 0;
}
