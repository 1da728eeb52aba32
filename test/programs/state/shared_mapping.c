#include "program.h"
#include "state.h"

#include <assert.h>
#include <sys/mman.h>

static int *number;

void setUp(void) {
  number = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                -1, 0);
  *number = 7;
}

void checkAndChange(void) {
  assert(*number == 7);
  ++*number;
}
