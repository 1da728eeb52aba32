/* A test that talks to a thread of its own, over the loopback address, or with
 * PAIRED over a pair of sockets. */
#include "session.h"

#include <assert.h>
#include <pthread.h>

static int ends[2];

static void *serve(void *unused) {
#ifdef PAIRED
  serveAll(ends[1]);
#else
  serveAll(accept(ends[1], NULL, NULL));
#endif
  return unused;
}

static void expectOk(const char *message) {
  char reply[4] = "";
  send(ends[0], message, strlen(message), MSG_NOSIGNAL);
  recv(ends[0], reply, 3, 0);
  assert(strcmp(reply, "ok\n") == 0);
}

int main(void) {
#ifdef PAIRED
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
#else
  union Address address = {0};
  char port[8];
  ends[1] = listenAt("0");
  getsockname(ends[1], &address.any, &(socklen_t){sizeof address});
  snprintf(port, sizeof port, "%d", ntohs(address.internet.sin_port));
  ends[0] = connectTo(port);
#endif
  pthread_t thread;
  pthread_create(&thread, NULL, serve, NULL);
  expectOk("USER guest");
  expectOk("NAME notes");
  close(ends[0]);
  return pthread_join(thread, NULL);
}
