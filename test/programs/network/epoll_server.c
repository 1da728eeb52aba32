/* It also has a timer that never stops. */
#include "session.h"

#include <stdint.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

static void watch(int events, int descriptor) {
  epoll_ctl(events, EPOLL_CTL_ADD, descriptor,
            &(struct epoll_event){EPOLLIN, {.fd = descriptor}});
}

int main(int count, char **arguments) {
  static struct Session *sessions[4096];
  const int listener = listenAt(arguments[count - 1]);
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const int events = epoll_create1(0);
  timerfd_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
  watch(events, listener);
  watch(events, timer);
  for (struct epoll_event event; epoll_wait(events, &event, 1, -1) == 1;) {
    const int ready = event.data.fd;
    if (ready == timer) {
      if (read(timer, &(uint64_t){0}, sizeof(uint64_t)) < 0)
        return 1;
    } else if (ready == listener) {
      const int peer = accept(listener, NULL, NULL);
      sessions[peer] = openSession();
      watch(events, peer);
    } else if (!serveOnce(sessions[ready], ready)) {
      closeSession(sessions[ready]);
      close(ready);
    }
  }
  return 1;
}
