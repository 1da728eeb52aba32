/* One test of a suite. Its argument says how it ends, and is what it parses. */
#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
  const char *way = count > 1 ? arguments[1] : "passes";
  if (strcmp(way, "forks") == 0 && fork() > 0)
    return wait(NULL) < 0;
  if (strcmp(way, "stays") == 0)
    signal(SIGTERM, SIG_IGN);
  target(way, strlen(way));
  if (strcmp(way, "crashes") == 0)
    raise(SIGSEGV);
  if (strcmp(way, "serves") == 0 || strcmp(way, "stays") == 0) {
    fclose(fopen("ready", "w"));
    for (;;)
      pause();
  }
  return strcmp(way, "fails") == 0;
}
