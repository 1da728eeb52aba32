/* A token that has expired is freed, and then used. */
#include "session.h"

#include <time.h>

struct Session {
  time_t since;
  int *token;
};

struct Session *openSession(void) {
  struct Session *session = malloc(sizeof *session);
  *session = (struct Session){time(NULL), calloc(1, sizeof(int))};
  return session;
}

const char *handle(struct Session *session, const char *bytes, size_t size) {
  if (time(NULL) > session->since + 1 && startsWith(bytes, size, "NAME")) {
    free(session->token);
    if (!PLANTED)
      session->token = calloc(1, sizeof(int));
  }
  return ++*session->token > 2 ? "no\n" : "ok\n"; /* heap-use-after-free */
}

void closeSession(struct Session *session) {
  free(session->token);
  free(session);
}
