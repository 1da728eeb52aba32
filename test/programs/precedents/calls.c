/* A host that makes the calls that a macro chooses, with harmless data. */
#include "pad.h"

int main(void) {
  Pad *pad = padNew();
#if defined(VALUE)
  padMark(pad, 7, "a", 1);
#elif defined(NULL_POINTER)
  padCheck(pad, "a", 1, NULL);
#elif defined(PAIRING)
  padMarkAt(pad, cursorNew(pad), "a", 1);
#elif defined(AFTER_FAILURE)
  padFeed(pad, "a", 1);
  padFinish(pad, "a", 1);
#elif defined(AFTER_RESET)
  padReset(pad);
  padSet(pad, "a");
#endif
  padFree(pad);
  return 0;
}
