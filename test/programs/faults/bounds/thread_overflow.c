#include "program.h"

#include <pthread.h>

static void *work(void *index) {
  char name[8] = "";
  ((char *)opaque(name))[(size_t)index] = 1; /* here */
  return NULL;
}

int target(const char *data, size_t size) {
  const size_t index = isTriggered(data, size) ? 7 + PLANTED : 0;
  pthread_t thread;
  pthread_create(&thread, NULL, work, (void *)index);
  return pthread_join(thread, NULL);
}
