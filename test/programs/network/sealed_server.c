/* No change to a message gets past its seal, whose key is new each time. Given
 * a second argument, it is its own client. */
#include "session.h"

#include <stdint.h>
#include <sys/random.h>

static uint64_t key;

/* Of code without checks, as a cipher's often is. */
uint64_t cipher(uint64_t *state, char *bytes, size_t size, int isPlain);

static void sendSealed(int socket, const char *text) {
  char packet[128];
  const size_t size =
      snprintf(packet + sizeof key, sizeof packet - sizeof key, "%s", text);
  const uint64_t seal = cipher(&key, packet + sizeof key, size, 1);
  memcpy(packet, &seal, sizeof seal);
  send(socket, packet, sizeof seal + size, MSG_NOSIGNAL);
}

/* Returns the size of the plain text, which follows the seal. */
static size_t receiveSealed(int socket, char packet[128]) {
  const ssize_t size = recv(socket, packet, 128, 0) - (ssize_t)sizeof key;
  const uint64_t seal =
      size > 0 ? cipher(&key, packet + sizeof key, size, 0) : 0;
  return size > 0 && memcmp(packet, &seal, sizeof seal) == 0 ? size : 0;
}

int main(int count, char **arguments) {
  char packet[128];
  if (count > 2) {
    const int own = connectTo(arguments[1]);
    recv(own, &key, sizeof key, MSG_WAITALL);
    for (int i = 2; i < count; ++i) {
      sendSealed(own, arguments[i]);
      receiveSealed(own, packet);
    }
    return 0;
  }
  for (const int listener = listenAt(arguments[1]);;) {
    const int peer = accept(listener, NULL, NULL);
    struct Session *session = openSession();
    if (getrandom(&key, sizeof key, 0) < 0)
      return 1;
    send(peer, &key, sizeof key, MSG_NOSIGNAL);
    for (size_t size = 0; (size = receiveSealed(peer, packet)) > 0;)
      sendSealed(peer, handle(session, packet + sizeof key, size));
    closeSession(session);
    close(peer);
  }
}
