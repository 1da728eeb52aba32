#include "program.h"
#include "state.h"

#include <assert.h>

/* A second call within one execution finds what a leak would leave. */
int target(const char *data, size_t size) {
  checkAndChange();
  if (PLANTED && isTriggered(data, size))
    checkAndChange();
  /* An execution that is cut off must be undone too. */
  assert(size == 0 || data[0] != '?');
  return 0;
}
