/* A second name takes the place of the first, which is lost. */
#include "session.h"

struct Session {
  char *name;
};

struct Session *openSession(void) { return calloc(1, sizeof(struct Session)); }

const char *handle(struct Session *session, const char *bytes, size_t size) {
  if (!startsWith(bytes, size, "NAME "))
    return "no\n";
  if (!PLANTED)
    free(session->name);
  session->name = calloc(1, size); /* leak */
  return "ok\n";
}

void closeSession(struct Session *session) {
  free(session->name);
  free(session);
}
