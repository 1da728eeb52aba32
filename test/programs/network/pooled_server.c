/* Its threads are started before any client comes. */
#include "session.h"

#include <pthread.h>

static void *work(void *listener) {
  for (;;)
    serveAll(accept(*(int *)listener, NULL, NULL));
  return NULL;
}

int main(int count, char **arguments) {
  int listener = listenAt(arguments[count - 1]);
  pthread_t thread;
  for (int i = 0; i < 3; ++i)
    pthread_create(&thread, NULL, work, &listener);
  return pthread_join(thread, NULL);
}
