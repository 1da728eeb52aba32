#include "endpoints.h"

#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

static struct sockaddr_in address;
static int listener, old[2];

static void connectEnds(int ends[2]) {
  ends[0] = socket(AF_INET, SOCK_STREAM, 0);
  if (connectTo(ends[0], &address) != 0)
    abort();
  ends[1] = accept(listener, NULL, NULL);
}

void setUp(void) {
  signal(SIGPIPE, SIG_IGN);
  listener = boundSocket(SOCK_STREAM, &address);
  listen(listener, 4);
  connectEnds(old);
  send(old[0], "waiting", 7, 0);
}

static void misuse(void) {
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  showEvents(own);
  SHOW(recv(own, &(char){0}, 1, 0));
  SHOW(send(own, "a", 1, 0));
  SHOW(accept(own, NULL, NULL));
  SHOW(shutdown(own, SHUT_RDWR));
  SHOW(getpeername(own, &(struct sockaddr){0}, &(socklen_t){16}));
  SHOW(bind(own, (struct sockaddr *)&address, sizeof address));
  SHOW(bind(own, (struct sockaddr *)&address, 3));
  SHOW(lseek(own, 0, SEEK_SET));
  SHOW(listen(open("/dev/null", O_RDONLY), 1));
  SHOW(listen(999, 1));
  SHOW(socket(AF_INET, SOCK_STREAM, IPPROTO_UDP));
  SHOW(connectTo(old[0], &address));
}

static void transfer(const int ends[2]) {
  char bytes[16] = "";
  int waiting = 0;
  SHOW(recv(ends[1], bytes, 1, MSG_DONTWAIT));
  SHOW(writev(ends[0], (struct iovec[]){{"ab", 2}, {"cde", 3}}, 2));
  SHOW(sendfile(ends[0], open("data/text", O_RDONLY), &(off_t){5}, 4));
  SHOW(recv(ends[1], bytes, 9, MSG_PEEK | MSG_WAITALL));
  SHOW(ioctl(ends[1], FIONREAD, &waiting) + waiting);
  showEvents(ends[1]);
  showRead(ends[1], 60);
  setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000},
             sizeof(struct timeval));
  showRead(ends[1], 1);
  SHOW(shutdown(ends[0], SHUT_WR));
  SHOW(send(ends[0], "a", 1, 0));
  showEvents(ends[1]);
  showRead(ends[1], 1);
  SHOW(send(ends[1], "back", 4, 0));
  showRead(ends[0], 60);
}

TARGET {
  showRead(old[1], 4);
  SHOW(send(old[0], " more", 5, 0));
  showRead(old[1], 60);
  misuse();
  showEvents(listener);
  SHOW(optionOf(listener, SO_ACCEPTCONN) + optionOf(listener, SO_TYPE));

  int ends[2] = {socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)};
  SHOW(connectTo(ends[0], &address));
  showEvents(listener);
  struct sockaddr_in from = {0};
  struct sockaddr_in own = {0};
  ends[1] = accept4(listener, (struct sockaddr *)&from,
                    &(socklen_t){sizeof from}, SOCK_CLOEXEC);
  getsockname(ends[0], (struct sockaddr *)&own, &(socklen_t){sizeof own});
  SHOW(memcmp(&from, &own, sizeof own));
  SHOW(fcntl(ends[1], F_GETFD));
  showEvents(ends[0]);
  SHOW(optionOf(ends[0], SO_ERROR));
  transfer(ends);

  /* The first write after the other end has closed is taken. */
  connectEnds(ends);
  close(ends[1]);
  showEvents(ends[0]);
  SHOW(send(ends[0], "a", 1, 0));
  showEvents(ends[0]);
  showRead(ends[0], 1);
  SHOW(send(ends[0], "a", 1, 0));

  /* To close with bytes unread is to reset. */
  connectEnds(ends);
  SHOW(send(ends[0], "a", 1, 0));
  close(ends[1]);
  showEvents(ends[0]);
  showRead(ends[0], 1);
  showRead(ends[0], 1);
  return 0;
}
