#include "program.h"

void missing(void);

static void (*const handlers[])(void) = {missing};

/* Only links because the optimiser deletes the table. */
int target(const char *data, size_t size) {
  const int hasHandlers = sizeof(int) > 100;
  if (hasHandlers * size)
    handlers[size]();
  return isTriggered(data, size);
}
