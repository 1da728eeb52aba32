/* Only a command that comes in two reads is kept in the meantime. */
#include "session.h"

struct Session {
  size_t size;
  char *start;
};

static const char command[] = "STATUS 7c1e09b4";

struct Session *openSession(void) { return calloc(1, sizeof(struct Session)); }

const char *handle(struct Session *session, const char *bytes, size_t size) {
  /* No comparison tells the search what the rest should be. */
  unsigned sum = 0;
  for (size_t i = 0; i < session->size + size && size < sizeof command; ++i)
    sum = sum * 31 +
          (i < session->size ? session->start[i] : bytes[i - session->size]);
  unsigned wanted = 0;
  for (const char *letter = command; *letter; ++letter)
    wanted = wanted * 31 + *letter;
  if (sum == wanted) {
    if (session->start)
      session->start[session->size - !PLANTED] = 0; /* heap-buffer-overflow */
    return "ok\n";
  }
  if (!session->start) {
    session->start = memcpy(malloc(size), bytes, size);
    session->size = size;
  }
  return "";
}

void closeSession(struct Session *session) {
  free(session->start);
  free(session);
}
