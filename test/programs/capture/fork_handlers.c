/* A shared library whose fork handlers allocate. Its constructor runs before
 * that of a preloaded library. */
#include "program.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void allocate(void) { free(opaque(malloc(8))); }

__attribute__((constructor)) static void start(void) {
  pthread_atfork(allocate, allocate, allocate);
}

int target(const char *data, size_t size) {
  if (fork() == 0)
    _exit(0);
  return wait(NULL) < 0 || isTriggered(data, size);
}
