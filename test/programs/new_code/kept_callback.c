/* The state points to a function that changes. With RESHAPED, so do its
 * parameters. */
#include "program.h"

#include <stdlib.h>

#if defined(EDITED) && defined(RESHAPED)
typedef long Size;
#else
typedef int Size;
#endif

static int measure(const char *data, Size size) {
#ifdef EDITED
  return data[1] + (int)size;
#else
  return data[0] + size;
#endif
}

static int (**handler)(const char *, Size);

void setUp(void) {
  handler = (int (**)(const char *, Size))malloc(sizeof *handler);
  *handler = measure;
}

int target(const char *data, size_t size) {
  return (*handler)(data, (Size)size) + (*handler == measure ? 1000 : 0);
}
