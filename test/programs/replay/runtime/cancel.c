#include "show.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t started;

static void say(void *text) { puts(text); }

static void *waitForInput(void *pipeEnd) {
  char byte = 0;
  pthread_cleanup_push(say, "cleaned up");
  sem_post(&started);
  SHOW(fread(&byte, 1, 1, fdopen(*(int *)pipeEnd, "r")));
  pthread_cleanup_pop(0);
  return NULL;
}

TARGET {
  int ends[2];
  pthread_t thread;
  void *result = NULL;
  SHOW(pipe(ends) + sem_init(&started, 0, 0));
  pthread_create(&thread, NULL, waitForInput, ends);
  sem_wait(&started);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  return result == PTHREAD_CANCELED;
}
