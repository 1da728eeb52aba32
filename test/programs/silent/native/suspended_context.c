#include "program.h"

#include <stdlib.h>
#include <ucontext.h>

static ucontext_t caller, reader;
static int over;

static void readWords(void) {
  char *word = opaque(malloc(8));
  for (;;) {
    swapcontext(&reader, &caller);
    word[7 + over] = 1; /* heap-buffer-overflow */
  }
}

void setUp(void) {
  getcontext(&reader);
  reader.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  makecontext(&reader, readWords, 0);
  swapcontext(&caller, &reader);
}

int target(const char *data, size_t size) {
  over = PLANTED && isTriggered(data, size);
  return swapcontext(&caller, &reader);
}
