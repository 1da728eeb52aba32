/* As catching_host.cpp, with a longjmp from code that has no bitcode. */
#include "show.h"

#include <setjmp.h>

static jmp_buf inHost;
void leave(jmp_buf to);

TARGET {
  char guarded[40] = "";
  opaque(guarded);
  leave(inHost);
  return 0;
}

static int useStack(void) {
  char wide[100000];
  return *(char *)memset(opaque(wide), 1, sizeof wide);
}

int main(void) {
  if (setjmp(inHost) == 0)
    target("hello", 5);
  int (*volatile inNewFrame)(void) = useStack;
  return (int)SHOW(inNewFrame());
}
