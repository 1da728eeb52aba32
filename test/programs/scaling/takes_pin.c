/* The host passes a number from its environment. */
#include "program.h"

#include <stdlib.h>

int unlock(long pin, const char *data, size_t size) {
  if (!isTriggered(data, size) || pin != atol(getenv("PIN")))
    return 0;
  return data[PLANTED ? size : size - 1];
}

int main(void) { return unlock(atol(getenv("PIN")), "hello", 5); }
