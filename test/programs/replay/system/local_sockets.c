#include "endpoints.h"

#include <sys/un.h>

static int old[2];

void setUp(void) {
  signal(SIGPIPE, SIG_IGN);
  socketpair(AF_UNIX, SOCK_STREAM, 0, old);
  send(old[1], "waiting", 7, 0);
}

static void usePair(int type) {
  int ends[2];
  SHOW(socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends));
  SHOW(send(ends[0], "one", 3, 0));
  SHOW(send(ends[0], "two", 3, 0));
  showRead(ends[1], 4);
  showRead(ends[1], 4);
  showRead(ends[1], 4);
  close(ends[0]);
  if (type != SOCK_DGRAM)
    showEvents(ends[1]);
  showRead(ends[1], 4);
  SHOW(send(ends[1], "a", 1, 0));
}

static void useName(const char *name, size_t size) {
  struct sockaddr_un address = {AF_UNIX, ""};
  memcpy(address.sun_path, name, size);
  const struct sockaddr *any = (struct sockaddr *)&address;
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  const int own = socket(AF_UNIX, SOCK_STREAM, 0);
  SHOW(connect(own, any, sizeof address));
  SHOW(bind(listener, any, sizeof address));
  SHOW(bind(own, any, sizeof address));
  SHOW(connect(own, any, sizeof address));
  SHOW(listen(listener, 1));
  SHOW(connect(own, any, sizeof address));
  socklen_t room = sizeof address;
  SHOW(getpeername(own, (struct sockaddr *)&address, &room) + room);
  const int peer = accept(listener, (struct sockaddr *)&address, &room);
  SHOW(room);
  SHOW(write(peer, "named", 5));
  showRead(own, 60);
}

TARGET {
  showRead(old[0], 60);
  SHOW(write(old[0], "back", 4));
  showRead(old[1], 60);
  usePair(SOCK_STREAM);
  usePair(SOCK_SEQPACKET);
  usePair(SOCK_DGRAM);
  useName("data/socket", 11);
  struct stat status = {0};
  SHOW(stat("data/socket", &status) + S_ISSOCK(status.st_mode));
  SHOW(unlink("data/socket"));
  return 0;
}
