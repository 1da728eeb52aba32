/* The point is called on a thread while others keep the allocator busy. */
#include "program.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool isDone;
static _Thread_local int mark;

int target(const char *data, size_t size) {
  assert(mark == 42);
  char *block = opaque(malloc(8));
  if (isTriggered(data, size))
    block[7 + PLANTED] = 1;
  free(block);
  return 0;
}

static void *churn(void *unused) {
  while (!isDone)
    free(opaque(malloc(100)));
  return unused;
}

static void *callTarget(void *unused) {
  mark = 42;
  for (int i = 0; i < 8; ++i)
    target("hello", 5);
  isDone = 1;
  return unused;
}

int main(void) {
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i)
    pthread_create(&threads[i], NULL, i < 2 ? churn : callTarget, NULL);
  for (int i = 0; i < 3; ++i)
    pthread_join(threads[i], NULL);
  return 0;
}
