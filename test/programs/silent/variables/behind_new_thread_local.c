#include "program.h"

#include <pthread.h>

static _Thread_local char message[12];

static void *work(void *over) {
  ((char *)opaque(message))[11 + *(int *)over] = 0; /* global-buffer-overflow */
  return NULL;
}

int target(const char *data, size_t size) {
  int over = PLANTED && isTriggered(data, size);
  pthread_t thread;
  pthread_create(&thread, NULL, work, &over);
  return pthread_join(thread, NULL);
}
