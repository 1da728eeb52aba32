#include "show.h"

#include <poll.h>
#include <signal.h>
#include <sys/select.h>

static int old[2];

void setUp(void) {
  if (pipe(old) != 0 || write(old[1], "waiting", 7) != 7)
    abort();
}

TARGET {
  showRead(old[0], 4);
  SHOW(write(old[1], " more", 5));
  showRead(old[0], 60);
  struct pollfd event = {old[0], POLLIN, 0};
  SHOW(poll(&event, 1, 10));

  int ends[2];
  SHOW(pipe2(ends, O_NONBLOCK));
  showRead(ends[0], 1);
  SHOW(write(ends[1], "x", 1));
  fd_set ready;
  FD_ZERO(&ready);
  FD_SET(ends[0], &ready);
  FD_SET(old[0], &ready);
  SHOW(select(ends[1], &ready, NULL, NULL, NULL));
  SHOW(FD_ISSET(old[0], &ready));
  signal(SIGPIPE, SIG_IGN);
  close(ends[0]);
  SHOW(write(ends[1], "x", 1));
  return 0;
}
