#include "program.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifndef ANSWER
#define ANSWER sem_post(&answered)
#endif

/* With PLANTED the point itself needs the old thread, and otherwise only the
 * host does, afterwards. */
static sem_t asked, answered;

static void *answer(void *unused) {
  sem_wait(&asked);
  ANSWER;
  return unused;
}

static void ask(void) {
  sem_post(&asked);
  sem_wait(&answered);
}

int target(const char *data, size_t size) {
  if (PLANTED)
    ask();
  return isTriggered(data, size);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, answer, NULL);
  target("hello", 5);
  if (!PLANTED)
    ask();
  return pthread_join(thread, NULL);
}
