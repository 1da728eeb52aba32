/* Build it with TYPE set. */
#include "session.h"

int main(int count, char **arguments) {
  const int own = listenAt(arguments[count - 1]);
  struct Session *session = openSession();
  for (;;) {
    char bytes[128];
    union Address from;
    socklen_t fromSize = sizeof from;
    const ssize_t size =
        recvfrom(own, bytes, sizeof bytes, 0, &from.any, &fromSize);
    const char *reply = size < 0 ? "" : handle(session, bytes, size);
    sendto(own, reply, strlen(reply), 0, &from.any, fromSize);
  }
}
