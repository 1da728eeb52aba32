/* Threads from before the capture, each caught in another way. */
#include "show.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <time.h>

static sem_t started, asked;
static int ends[2];
static atomic_int isOver;
static _Thread_local long own;

static long onSemaphore(void) { return sem_wait(&asked); }

static long inRead(void) { return read(ends[0], &(char){0}, 1); }

static long inEpoll(void) {
  const int events = epoll_create1(0);
  struct epoll_event event = {0, {0}};
  epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &event);
  return epoll_wait(events, &event, 1, -1);
}

static long inSleep(void) {
  long failures = 0;
  while (!isOver)
    failures += nanosleep(&(struct timespec){0, 30000000}, NULL);
  return failures;
}

/* It keeps a number in a register all along. */
static long inArithmetic(void) {
  double sum = (double)own + 0.5;
  while (!isOver)
    sum = 100 - (100 - sum);
  return (long)(2 * sum);
}

static long inAllocator(void) {
  while (!isOver) {
    free(realloc(opaque(calloc(1, 3000)), 9000));
  }
  return 0;
}

static long (*const works[])(void) = {onSemaphore, inRead,       inEpoll,
                                      inSleep,     inArithmetic, inAllocator};
enum { Count = sizeof works / sizeof *works };
static pthread_t threads[Count];
static long results[Count];

static void *run(void *result) {
  own = (long *)result - results;
  sem_post(&started);
  *(long *)result = works[own]();
  *(long *)result += 100 * own;
  return NULL;
}

void setUp(void) {
  if (pipe(ends) != 0)
    abort();
  for (int i = 0; i < Count; ++i) {
    pthread_create(&threads[i], NULL, run, &results[i]);
    sem_wait(&started);
  }
  usleep(10000);
}

TARGET {
  isOver = 1;
  sem_post(&asked);
  SHOW(write(ends[1], "a", 1));
  close(ends[1]);
  for (int i = 0; i < Count; ++i)
    SHOW(pthread_join(threads[i], NULL) + results[i]);
  return 0;
}
