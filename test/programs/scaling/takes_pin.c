/* The host passes a number from its environment. */
#include "program.h"

#include <stdlib.h>

int unlock(long pin, const char *data, size_t size) {
  if (!isTriggered(data, size) || pin != strtol(getenv("PIN"), NULL, 10))
    return 0;
  return data[PLANTED ? size : size - 1];
}

int main(void) { return unlock(strtol(getenv("PIN"), NULL, 10), "hello", 5); }
