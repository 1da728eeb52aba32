/* longjmp leaves checked frames, within the point and out of it. */
#include "program.h"

#include <setjmp.h>
#include <stdlib.h>

static jmp_buf inHost;

void setUp(void) {
  if (setjmp(inHost))
    abort();
}

__attribute__((noinline)) static void leave(jmp_buf to) {
  char guarded[40] = "";
  opaque(guarded);
  longjmp(to, 1);
}

static int useStack(size_t index) {
  char wide[600] = "";
  return ((char *)opaque(wide))[index];
}

int target(const char *data, size_t size) {
  jmp_buf inPoint;
  if (setjmp(inPoint) == 0)
    leave(size > 0 && data[0] == '?' ? inHost : inPoint);
  int (*volatile inNewFrame)(size_t) = useStack;
  return inNewFrame(isTriggered(data, size) ? 599 + PLANTED : 0);
}
