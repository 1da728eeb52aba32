/* A child for each connection. */
#include "session.h"

#include <signal.h>

int main(int count, char **arguments) {
  const int listener = listenAt(arguments[count - 1]);
  signal(SIGCHLD, SIG_IGN);
  for (;;) {
    const int peer = accept(listener, NULL, NULL);
    if (fork() == 0) {
      close(listener);
      serveAll(peer);
      _exit(0);
    }
    close(peer);
  }
}
