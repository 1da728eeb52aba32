#include "program.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* Waits for an old thread without a futex, by what PAUSE says. */
#ifndef PAUSE
#define PAUSE usleep(10)
#endif

static atomic_int isAsked, isAnswered;

static void *answer(void *unused) {
  while (!isAsked)
    usleep(1000);
  isAnswered = 1;
  return unused;
}

void setUp(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, answer, NULL);
}

int target(const char *data, size_t size) {
  isAsked = isTriggered(data, size);
  while (isAsked && !isAnswered)
    PAUSE;
  return 0;
}
