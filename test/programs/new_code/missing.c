/* The new code needs what the process has not loaded. */
#include "program.h"

#include <stdlib.h>
#include <unistd.h>

extern int unknownVariable;
int unknownFunction(void);

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
#if defined(VARIABLE)
  return unknownVariable;
#elif defined(FUNCTION)
  return unknownFunction();
#elif defined(FORK)
  if (fork() < 0)
    abort();
  return data[size];
#else
  return data[size];
#endif
}
