/* A client that leaves in the middle of an upload is still on the list. */
#include "session.h"

struct Session {
  int uploads;
};

static struct Session *uploader;

struct Session *openSession(void) { return calloc(1, sizeof(struct Session)); }

const char *handle(struct Session *session, const char *bytes, size_t size) {
  if (uploader && uploader != session) {
    ++uploader->uploads; /* heap-use-after-free */
    return "busy\n";
  }
  uploader = startsWith(bytes, size, "BEGIN") ? session : NULL;
  ++session->uploads;
  return "ok\n";
}

void closeSession(struct Session *session) {
  if (!PLANTED && uploader == session)
    uploader = NULL;
  free(session);
}
