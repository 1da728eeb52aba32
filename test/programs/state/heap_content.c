#include "program.h"
#include "state.h"

#include <assert.h>
#include <stdlib.h>

static int *number;

void setUp(void) { number = calloc(1, sizeof *number); }

void checkAndChange(void) {
  assert(*number == 0);
  *number = 1;
}
