/* Calls that Linux cuts short for a traced thread, when the capture stops it or
 * when it gets a signal that it ignores. */
#include "program.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static int lengthy[2], halved[2];
static char sent[1 << 20], got[2 * sizeof sent], whole[9];
static ssize_t written, received;

static void *writeAll(void *unused) {
  written =
      writev(lengthy[0],
             (struct iovec[]){{sent, sizeof sent}, {sent, sizeof sent}}, 2);
  return unused;
}

static void *receiveAll(void *unused) {
  received = recv(halved[0], whole, 8, MSG_WAITALL);
  return unused;
}

int target(const char *data, size_t size) { return isTriggered(data, size); }

int main(void) {
  for (size_t i = 0; i < sizeof sent; ++i)
    sent[i] = (char)(i % 251);
  socketpair(AF_UNIX, SOCK_STREAM, 0, lengthy);
  socketpair(AF_UNIX, SOCK_STREAM, 0, halved);
  send(halved[1], "abcd", 4, 0);
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, writeAll, NULL);
  pthread_create(&threads[1], NULL, receiveAll, NULL);
  usleep(100000);
  target("hello", 5);
  target("!other", 6);
  for (int i = 0; i < 2; ++i)
    pthread_kill(threads[i], SIGCHLD);
  usleep(100000);
  send(halved[1], "efgh", 4, 0);
  recv(lengthy[1], got, sizeof got, MSG_WAITALL);
  for (int i = 0; i < 2; ++i)
    pthread_join(threads[i], NULL);
  printf("%zd %d %zd %s\n", written,
         memcmp(got, sent, sizeof sent) != 0 ||
             memcmp(got + sizeof sent, sent, sizeof sent) != 0,
         received, whole);
  return 0;
}
