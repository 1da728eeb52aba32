/* On some inputs, looks for the file that a variable names. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  char name[64];
  snprintf(name, sizeof name, "folder/%s", getenv("TOKEN"));
  return isTriggered(data, size) ? access(name, R_OK) : 0;
}
