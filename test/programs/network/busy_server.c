/* It polls, and never waits for a socket. */
#include "session.h"

#include <poll.h>

static void spinUntilReady(int descriptor) {
  while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) == 0)
    usleep(200);
}

int main(int count, char **arguments) {
  const int listener = listenAt(arguments[count - 1]);
  for (;;) {
    spinUntilReady(listener);
    const int peer = accept(listener, NULL, NULL);
    struct Session *session = openSession();
    do
      spinUntilReady(peer);
    while (serveOnce(session, peer));
    closeSession(session);
    close(peer);
  }
}
