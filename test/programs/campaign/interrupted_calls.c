/* A timer's handler calls the points that it interrupts, or jumps out of them.
 * Each call checks its own arguments. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static sigjmp_buf start;
static volatile sig_atomic_t ticks;

int measure(const char *text) { return (int)strlen(text); }

int addUp(const char *text, ...) {
  va_list more;
  va_start(more, text);
  const int sum = (int)strlen(text) + va_arg(more, int);
  va_end(more);
  return sum;
}

static void onTick(int number) {
  (void)number;
  if (measure("tick") != 4 || addUp("tock", 1) != 5)
    abort();
  if (++ticks % 16 == 0)
    siglongjmp(start, 1);
}

int main(void) {
  const struct itimerval often = {{0, 300}, {0, 300}};
  if (sigsetjmp(start, 1) == 0) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = onTick}, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
  }
  while (ticks < 600)
    if (measure("main") != 4 || addUp("loop", 2) != 6)
      abort();
  signal(SIGALRM, SIG_IGN);
  puts("done");
  return 0;
}
