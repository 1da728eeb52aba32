/* Two threads take two locks in opposite orders. */
#include "helper.h"

static pthread_mutex_t locks[2];

static void takeBoth(int first) {
  pthread_mutex_lock(&locks[first]);
  pthread_mutex_lock(&locks[!first]); /* deadlock */
  pthread_mutex_unlock(&locks[!first]);
  pthread_mutex_unlock(&locks[first]);
}

void setUp(void) { startHelper(); }
__attribute__((noinline)) void help(void) { takeBoth(0); }

int target(const char *data, size_t size) {
  ask();
  takeBoth(PLANTED && isTriggered(data, size));
  return awaitAnswer();
}
