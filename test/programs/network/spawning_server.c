/* It forks a helper for each message, and leaves it to `close` to take a
 * connection out of the epoll set. */
#include "session.h"

#include <sys/epoll.h>
#include <sys/wait.h>

struct Client {
  int socket;
  struct Session *session;
};

int main(int count, char **arguments) {
  const int listener = listenAt(arguments[count - 1]);
  const int events = epoll_create1(0);
  epoll_ctl(events, EPOLL_CTL_ADD, listener,
            &(struct epoll_event){EPOLLIN, {NULL}});
  for (struct epoll_event event; epoll_wait(events, &event, 1, -1) == 1;) {
    struct Client *client = event.data.ptr;
    if (!client) {
      client = malloc(sizeof *client);
      *client = (struct Client){accept(listener, NULL, NULL), openSession()};
      static struct Client *clients[4096];
      clients[client->socket] = client;
      epoll_ctl(events, EPOLL_CTL_ADD, client->socket,
                &(struct epoll_event){EPOLLIN, {clients[client->socket]}});
    } else if (serveOnce(client->session, client->socket)) {
      if (fork() == 0)
        _exit(0);
      wait(NULL);
    } else {
      closeSession(client->session);
      close(client->socket);
      free(client);
    }
  }
  return 1;
}
