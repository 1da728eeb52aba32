/* It leaves its parent, and has workers that end when it does. */
#include "session.h"

#include <poll.h>

int main(int count, char **arguments) {
  int lifeline[2];
  if (daemon(1, 1) != 0 || pipe(lifeline) != 0)
    return 1;
  const int listener = listenAt(arguments[count - 1]);
  for (int i = 0; i < 2; ++i)
    if (fork() == 0) {
      close(lifeline[1]);
      struct pollfd events[] = {{listener, POLLIN, 0},
                                {lifeline[0], POLLIN, 0}};
      while (poll(events, 2, -1) > 0 && events[1].revents == 0)
        serveAll(accept(listener, NULL, NULL));
      _exit(0);
    }
  return pause();
}
