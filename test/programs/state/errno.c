#include "program.h"
#include "state.h"

#include <assert.h>
#include <errno.h>

void setUp(void) { errno = EDOM; }

void checkAndChange(void) {
  assert(errno == EDOM);
  errno = ERANGE;
}
