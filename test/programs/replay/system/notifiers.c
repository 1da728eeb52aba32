#include "endpoints.h"

#include <stdint.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

static int events, counter, timer, signals;

static int watch(int operation, int descriptor, uint32_t wanted) {
  return epoll_ctl(
      events, operation, descriptor,
      &(struct epoll_event){wanted, {.u64 = 1ULL << 40 | descriptor}});
}

static void showReady(int milliseconds) {
  struct epoll_event ready[4];
  const long count = SHOW(epoll_wait(events, ready, 4, milliseconds));
  for (long i = 0; i < count; ++i)
    printf("%#x %#lx\n", ready[i].events, ready[i].data.u64);
}

static void showCount(int descriptor) {
  uint64_t count = 0;
  SHOW(read(descriptor, &count, sizeof count));
  SHOW(count);
}

static void makeAll(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  events = epoll_create1(0);
  counter = eventfd(17, EFD_NONBLOCK);
  timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  signals = signalfd(-1, &set, SFD_NONBLOCK);
  timerfd_settime(timer, 0, &(struct itimerspec){{500, 0}, {1000, 0}}, NULL);
  watch(EPOLL_CTL_ADD, counter, EPOLLIN);
  watch(EPOLL_CTL_ADD, timer, EPOLLIN);
  watch(EPOLL_CTL_ADD, signals, EPOLLIN);
}

void setUp(void) {
  if (getenv("EARLY"))
    makeAll();
}

static void useEdges(void) {
  int ends[2];
  SHOW(pipe(ends));
  SHOW(watch(EPOLL_CTL_ADD, ends[0], EPOLLIN | EPOLLET));
  SHOW(write(ends[1], "a", 1));
  showReady(0);
  showReady(0);
  SHOW(write(ends[1], "b", 1));
  showReady(0);
  SHOW(watch(EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLONESHOT));
  showReady(0);
  close(ends[1]);
  showReady(0);
  SHOW(watch(EPOLL_CTL_MOD, ends[0], EPOLLIN));
  /* An interest lasts as long as any descriptor of its file. */
  const int copy = dup(ends[0]);
  close(ends[0]);
  showReady(0);
  close(copy);
  showReady(0);
}

static void misuse(void) {
  SHOW(watch(EPOLL_CTL_ADD, counter, EPOLLIN));
  SHOW(watch(EPOLL_CTL_ADD, events, EPOLLIN));
  SHOW(watch(EPOLL_CTL_ADD, open("data/text", O_RDONLY), EPOLLIN));
  SHOW(watch(EPOLL_CTL_DEL, eventfd(0, 0), 0));
  SHOW(epoll_wait(counter, &(struct epoll_event){0}, 1, 0));
  SHOW(epoll_wait(events, &(struct epoll_event){0}, 0, 0));
  SHOW(read(counter, &(int){0}, sizeof(int)));
  SHOW(eventfd_write(counter, UINT64_MAX));
  SHOW(timerfd_gettime(counter, &(struct itimerspec){0}));
  SHOW(timerfd_create(99, 0));
}

TARGET {
  if (!getenv("EARLY"))
    makeAll();
  showReady(0);
  showEvents(events);
  showCount(counter);
  showCount(counter);
  const int semaphore = eventfd(2, EFD_SEMAPHORE);
  showCount(semaphore);
  showEvents(semaphore);

  struct itimerspec before = {0};
  showReady(5);
  SHOW(timerfd_settime(timer, 0, &(struct itimerspec){{0, 0}, {0, 20000000}},
                       &before));
  SHOW(before.it_interval.tv_sec + (before.it_value.tv_sec > 900));
  showReady(-1);
  showCount(timer);
  showCount(timer);

  struct signalfd_siginfo info = {0};
  kill(getpid(), SIGUSR1);
  showReady(-1);
  SHOW(read(signals, &info, sizeof info));
  SHOW(info.ssi_signo);
  SHOW(read(signals, &info, sizeof info));
  useEdges();
  misuse();
  return 0;
}
