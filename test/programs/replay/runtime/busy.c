#include "show.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

static volatile sig_atomic_t isDue;
static clock_t atStart;

static void ring(int number) { isDue = number; }
static void *sleepAndRing(void *unused) {
  usleep(20000);
  isDue = 1;
  return unused;
}

void setUp(void) { atStart = clock(); }

TARGET {
  const time_t deadline = time(NULL) + 60;
  for (int i = 0; i < 3000; ++i)
    time(NULL);
  SHOW(time(NULL) < deadline);
  SHOW(clock() >= atStart && clock() < atStart + 60 * CLOCKS_PER_SEC);

  signal(SIGALRM, ring);
  ualarm(5000, 0);
  for (volatile long count = 0; !isDue; ++count) {
  }
  isDue = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, sleepAndRing, NULL);
  while (!isDue)
    getppid();
  return pthread_join(thread, NULL);
}
