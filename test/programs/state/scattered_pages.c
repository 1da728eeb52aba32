#include "program.h"
#include "state.h"

#include <assert.h>
#include <stdlib.h>

/* More than can be tracked one by one. */
enum { Pages = 9000, Stride = 2 * 4096 };
static char *block;

void setUp(void) { block = calloc(Pages, Stride); }

void checkAndChange(void) {
  for (size_t i = 0; i < Pages; ++i) {
    assert(block[i * Stride] == 0);
    block[i * Stride] = 1;
  }
}
