#include "show.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int isReady;

static void *prepare(void *unused) {
  usleep(1000);
  isReady = 1;
  return unused;
}

TARGET {
  pthread_t thread;
  pthread_create(&thread, NULL, prepare, NULL);
  while (!isReady) {
  }
  return pthread_join(thread, NULL);
}
