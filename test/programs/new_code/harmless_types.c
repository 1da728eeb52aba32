/* A type that only calls use grows, a member is renamed and an enumerator
 * added. */
#include "program.h"

#ifdef EDITED
#define COUNT total
#else
#define COUNT count
#endif

enum Mode {
  Quiet,
  Loud,
#ifdef EDITED
  Louder
#endif
};

struct Session {
  int COUNT;
  enum Mode mode;
} session;

struct Cursor {
#ifdef EDITED
  long line;
#endif
  const char *at;
  size_t left;
};

void setUp(void) { session = (struct Session){4, Loud}; }

int target(const char *data, size_t size) {
  const struct Cursor cursor = {.at = data, .left = size};
  return (int)(sizeof cursor + cursor.left) + session.COUNT + (int)session.mode;
}
