/* A host that would notice a stray child, signal, descriptor or errno. */
#include "program.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t childSignals;

static void onChild(int number) { childSignals += number == SIGCHLD; }

int target(const char *data, size_t size) {
  return isTriggered(data, size) + errno;
}

int main(void) {
  signal(SIGCHLD, onChild);
  const int firstFree = dup(0);
  close(firstFree);
  char line[32] = "";
  assert(fgets(line, sizeof line, stdin));
  errno = EDOM;
  assert(target("hello", 5) == EDOM);
  assert(dup(0) == firstFree);
  assert(wait(NULL) == -1 && childSignals == 0);
  fputs(line, stdout);
  assert(fgets(line, sizeof line, stdin));
  fputs(line, stdout);
  return 0;
}
