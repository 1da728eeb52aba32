#include "show.h"

#include <setjmp.h>
#include <signal.h>

static volatile sig_atomic_t seen;
static sigjmp_buf afterAlarm;

static void note(int number) { seen += number; }
static void jumpOut(int number) {
  siglongjmp(afterAlarm, number); /* NOLINT(bugprone-signal-handler) */
}

void setUp(void) { signal(SIGUSR1, note); }

TARGET {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  SHOW(raise(SIGUSR1) + seen);
  sigprocmask(SIG_BLOCK, &set, NULL);
  SHOW(kill(getpid(), SIGUSR1) + seen);
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  SHOW(seen);

  signal(SIGALRM, note);
  ualarm(50000, 0);
  SHOW(sleep(100) > 0);
  signal(SIGALRM, jumpOut);
  for (volatile int round = 0; round < 2; ++round)
    if (sigsetjmp(afterAlarm, 1) == 0) {
      ualarm(50000, 0);
      pause();
    }
  fflush(stdout);
  return raise(SIGTERM);
}
