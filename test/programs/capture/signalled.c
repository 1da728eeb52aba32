/* Counts the calls that fail under signals which do not restart them, or which
 * it ignores. None does in a plain run. */
#include "program.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

static void doNothing(int number) { (void)number; }

int target(const char *data, size_t size) {
  const struct sigaction action = {.sa_handler = doNothing};
  struct stat status;
  struct epoll_event event;
  int failures = isTriggered(data, size);
  sigaction(SIGALRM, &action, NULL);
  ualarm(1000, 1000);
  for (int i = 0; i < 5000; ++i)
    failures += stat(".", &status) != 0;
  ualarm(0, 0);
  signal(SIGALRM, SIG_IGN);
  ualarm(10000, 0);
  return failures + (epoll_wait(epoll_create1(0), &event, 1, 100) != 0);
}
