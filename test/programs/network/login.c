/* The bug is in a command that is only taken after a login. */
#include "session.h"

struct Session {
  int isKnown;
  char *name;
};

struct Session *openSession(void) {
  struct Session *session = calloc(1, sizeof *session);
  session->name = malloc(16);
  return session;
}

const char *handle(struct Session *session, const char *bytes, size_t size) {
  if (startsWith(bytes, size, "USER guest"))
    session->isKnown = 1;
  else if (!session->isKnown || !startsWith(bytes, size, "NAME ") ||
           (!PLANTED && size > 5 + 16))
    return "no\n";
  else
    memcpy(session->name, bytes + 5, size - 5); /* heap-buffer-overflow */
  return "ok\n";
}

void closeSession(struct Session *session) {
  free(session->name);
  free(session);
}
