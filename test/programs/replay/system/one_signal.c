/* A signal for the process interrupts one of the threads that wait. */
#include "show.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static int ends[2];
static atomic_int interrupted;

static void ignore(int number) { (void)number; }

static void *await(void *unused) {
  interrupted += poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1) < 0;
  return unused;
}

void setUp(void) { signal(SIGUSR1, ignore); }

TARGET {
  SHOW(pipe(ends));
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i)
    pthread_create(&threads[i], NULL, await, NULL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &own, NULL);
  usleep(300000);
  kill(getpid(), SIGUSR1);
  while (!interrupted)
    usleep(1000);
  close(ends[1]);
  for (int i = 0; i < 3; ++i)
    pthread_join(threads[i], NULL);
  SHOW(interrupted);
  return 0;
}
