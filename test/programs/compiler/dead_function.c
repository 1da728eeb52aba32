#include "program.h"

void missing(const char *);
extern int missingCount;

/* These only link because the linker deletes them. */
int unused(const char *text) {
  missing(text);
  return missingCount;
}
void (*unusedTable[])(const char *) = {missing};

int target(const char *data, size_t size) { return isTriggered(data, size); }
