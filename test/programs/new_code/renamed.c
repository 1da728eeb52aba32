/* Something that the state needs gets another name, as a macro chooses. */
#include "program.h"

#include <stdlib.h>

#if defined(EDITED) && defined(FUNCTION)
#define HANDLE onData
#else
#define HANDLE handle
#endif
#if defined(EDITED) && defined(VARIABLE)
#define TABLE handlers
#else
#define TABLE table
#endif
#if defined(EDITED) && defined(TYPE)
struct Entry {
  long flags;
  int (*call)(const char *);
} *TABLE;
#else
struct Row {
  int (*call)(const char *);
} *TABLE;
#endif

static int HANDLE(const char *data) { return data[0]; }

static int countCall(void) {
#if defined(EDITED) && defined(NAMESAKE)
  {
    static int count = 50;
    ++count;
  }
#endif
  static int count;
  return ++count;
}

void setUp(void) {
  TABLE = calloc(1, sizeof *TABLE);
  TABLE->call = HANDLE;
  countCall();
}

int target(const char *data, size_t size) {
  return TABLE->call(data + size - 1) + countCall();
}
