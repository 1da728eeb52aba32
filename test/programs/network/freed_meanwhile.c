/* One thread uses a block after it has let go of the lock, and another frees
 * it. */
#include "helper.h"

static pthread_mutex_t lock;
static int *shared;

void setUp(void) { startHelper(); }

__attribute__((noinline)) void help(void) {
  pthread_mutex_lock(&lock);
  free(shared);
  shared = NULL;
  pthread_mutex_unlock(&lock);
}

int target(const char *data, size_t size) {
  shared = calloc(1, sizeof *shared);
  ask();
  pthread_mutex_lock(&lock);
  const int *own = shared;
  int value = own ? *own : 0;
  pthread_mutex_unlock(&lock);
  if (PLANTED && own && isTriggered(data, size))
    value += *own; /* heap-use-after-free */
  return awaitAnswer() + value;
}
