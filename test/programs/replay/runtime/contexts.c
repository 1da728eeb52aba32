#include "show.h"

#include <ucontext.h>

static ucontext_t caller, old, fresh;
static char oldStack[65536];

/* Never finishes, so its frame stays on its stack. */
static void count(int step, int a, int b, int c, int d, int e, int f, int g) {
  char digits[40] = "";
  ucontext_t *self = step == 1 ? &old : &fresh;
  for (int i = a + b + c + d + e + f + g;; i += step) {
    snprintf(opaque(digits), sizeof digits, "%d", i);
    puts(digits);
    swapcontext(self, &caller);
  }
}

static void fill(void) {
  char wide[2000];
  puts(strcpy(memset(opaque(wide), 0, sizeof wide), "a clean stack"));
}

static void prepare(ucontext_t *context, char *stack) {
  getcontext(context);
  context->uc_stack = (stack_t){stack, 0, 65536};
  context->uc_link = &caller;
}

void setUp(void) {
  prepare(&old, oldStack);
  makecontext(&old, (void (*)(void))count, 8, 1, 0, 0, 0, 0, 0, 0, 0);
  swapcontext(&caller, &old);
}

TARGET {
  char *stack = malloc(65536);
  prepare(&fresh, stack);
  makecontext(&fresh, (void (*)(void))count, 8, 10, 1, 2, 3, 4, 5, 6, 7);
  for (int i = 0; i < 4; ++i)
    swapcontext(&caller, i % 2 ? &old : &fresh);
  prepare(&fresh, stack);
  makecontext(&fresh, fill, 0);
  swapcontext(&caller, &fresh);
  free(stack);
  return 0;
}
