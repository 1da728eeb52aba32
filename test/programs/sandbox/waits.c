/* Waits for a lock that only another thread could release. */
#include "program.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *takeLock(void *unused) {
  pthread_mutex_lock(&lock);
  return unused;
}

void setUp(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, takeLock, NULL);
  pthread_join(thread, NULL);
}

int target(const char *data, size_t size) {
  return isTriggered(data, size) ? pthread_mutex_lock(&lock) : 0;
}
