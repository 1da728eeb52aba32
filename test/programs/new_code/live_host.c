/* Changes a function that is on the stack at the point, or one that has left
 * it. */
#include "program.h"

#include <assert.h>
#include <stdio.h>

#ifndef LIVE
#define LIVE 0
#endif
#ifndef DONE
#define DONE 0
#endif

#ifndef LIMIT
#define LIMIT 0
#endif

static int limit = LIMIT;

static void greet(const char *name) { printf("%s %d\n", name, DONE); }

static int serve(const char *request) {
  const int result = target(request, 5);
  assert(result >= 0);
  return result + LIVE + limit;
}

int main(void) {
  greet("you");
  return serve("hello");
}
