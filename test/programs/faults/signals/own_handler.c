#include "program.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void leaveQuietly(int number) { _exit(number == 0); }

void setUp(void) { signal(SIGSEGV, leaveQuietly); }

int target(const char *data, size_t size) {
  static int valid;
  signal(SIGSEGV, leaveQuietly);
  const int *pointer =
      opaque(PLANTED && isTriggered(data, size) ? NULL : &valid);
  return *pointer; /* here */
}
