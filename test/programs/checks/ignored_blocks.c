#include "program.h"

#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

static void *volatile last;

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  void **holder = (void **)malloc(sizeof *holder);
  *holder = malloc(1);
  __lsan_ignore_object((void *)holder);
  __lsan_disable();
  last = malloc(2);
  __lsan_enable();
  last = PLANTED ? malloc(3) : NULL; /* here */
  last = NULL;
  return 0;
}
