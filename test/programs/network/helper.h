/* A thread from before the capture, which calls `help` once for each `ask`. */
#pragma once

#include "program.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

void help(void);

static sem_t asked, answered;

static void *work(void *unused) {
  for (;;) {
    sem_post(&answered);
    sem_wait(&asked);
    help();
  }
  return unused;
}

static inline void startHelper(void) {
  pthread_create(&(pthread_t){0}, NULL, work, NULL);
  sem_wait(&answered);
}
static inline void ask(void) { sem_post(&asked); }
static inline int awaitAnswer(void) { return sem_wait(&answered); }
