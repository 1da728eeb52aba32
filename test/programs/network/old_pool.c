/* The call hands its data to a thread from before the capture, whose frame is
 * native. */
#include "program.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static sem_t asked, answered;
static const char *job;
static size_t jobSize;

static void *work(void *copy) {
  for (;;) {
    sem_post(&answered);
    sem_wait(&asked);
    if (PLANTED || jobSize <= 8)
      memcpy(copy, job, jobSize); /* heap-buffer-overflow */
  }
  return NULL;
}

void setUp(void) {
  pthread_create(&(pthread_t){0}, NULL, work, malloc(8));
  sem_wait(&answered);
}

int target(const char *data, size_t size) {
  job = data;
  jobSize = size;
  sem_post(&asked);
  return sem_wait(&answered);
}
