/* What a server does with a connection. A server's file has the way in which it
 * waits, and a session's file has the protocol, with its bug. */
#pragma once

#include "places.h"

struct Session;

struct Session *openSession(void);
/* Returns the reply. */
const char *handle(struct Session *session, const char *bytes, size_t size);
void closeSession(struct Session *session);

/* For a socket that is ready. Returns 0 at its end. */
static inline int serveOnce(struct Session *session, int socket) {
  char bytes[128];
  const ssize_t size = recv(socket, bytes, sizeof bytes, 0);
  if (size <= 0)
    return 0;
  const char *reply = handle(session, bytes, size);
  return send(socket, reply, strlen(reply), MSG_NOSIGNAL) >= 0;
}

static inline void serveAll(int socket) {
  struct Session *session = openSession();
  while (serveOnce(session, socket)) {
  }
  closeSession(session);
  close(socket);
}

static inline int startsWith(const char *bytes, size_t size, const char *word) {
  return size >= strlen(word) && memcmp(bytes, word, strlen(word)) == 0;
}
