#include "program.h"
#include "state.h"

#include <assert.h>
#include <fenv.h>

void setUp(void) {
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
}

/* double uses the SSE unit's mode, and long double the x87's. */
void checkAndChange(void) {
  assert(!fetestexcept(FE_ALL_EXCEPT));
  volatile double tiny = 1e-30;
  assert(1 + tiny > 1 && 1 + (long double)tiny > 1);
  fesetround(FE_DOWNWARD);
}
