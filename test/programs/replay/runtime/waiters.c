#include "show.h"

#include <pthread.h>
#include <signal.h>
#include <sys/select.h>

static sigset_t set;
static pthread_mutex_t lock;
static int ends[2];

static void *work(void *unused) {
  int number = 0;
  sigwait(&set, &number);
  pthread_mutex_lock(&lock);
  long total = 0;
  char bytes[3000];
  for (long count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
    total += count;
  printf("%d %ld\n", number, total);
  return unused;
}

static volatile sig_atomic_t seen;

static void note(int number) { seen = number; }

TARGET {
  sigset_t none;
  sigemptyset(&none);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  signal(SIGUSR1, note);
  raise(SIGUSR1);
  SHOW(pselect(0, NULL, NULL, NULL, NULL, &none));
  SHOW(seen);
  struct timeval left = {0, 1000};
  SHOW(select(0, NULL, NULL, NULL, &left));
  SHOW(left.tv_usec);

  static char block[4096];
  SHOW(pipe2(ends, O_NONBLOCK));
  while (write(ends[1], block, sizeof block) > 0)
    putchar('.');
  fcntl(ends[0], F_SETFL, 0);
  fcntl(ends[1], F_SETFL, 0);

  pthread_mutexattr_t inheriting;
  pthread_mutexattr_init(&inheriting);
  pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
  SHOW(pthread_mutex_init(&lock, &inheriting) + pthread_mutex_lock(&lock));
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  kill(getpid(), SIGUSR1);
  usleep(10000);
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < 100; ++i)
    if (write(ends[1], block, sizeof block) != sizeof block)
      abort();
  close(ends[1]);
  return pthread_join(thread, NULL);
}
