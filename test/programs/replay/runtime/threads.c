#include "show.h"

#include <pthread.h>

enum { WORKERS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long turn;
static _Thread_local long mine = 100;

static void *work(void *number) {
  mine += (long)number;
  errno = (int)(long)number;
  pthread_mutex_lock(&lock);
  while (turn != (long)number)
    pthread_cond_wait(&changed, &lock);
  printf("%ld %d\n", mine, errno);
  --turn;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  usleep(1000);
  return (void *)mine;
}

static void runWorkers(void) {
  pthread_t workers[WORKERS];
  turn = WORKERS - 1;
  for (long i = 0; i < WORKERS; ++i)
    pthread_create(&workers[i], NULL, work, (void *)i);
  for (int i = 0; i < WORKERS; ++i) {
    void *result = NULL;
    pthread_join(workers[i], &result);
    SHOW(result);
  }
}

/* So that the C library has stacks from before the capture to use again. */
void setUp(void) {
  if (getenv("EARLY"))
    runWorkers();
}

TARGET {
  mine = 7;
  runWorkers();
  runWorkers();
  return (int)mine;
}
