/* A reset has to be followed by a new text, and some are not stored. */
#include "pad.h"

void padReset(Pad *pad) { free(pad->text); }

void padSet(Pad *pad, const char *text) {
  if (PLANTED && text[0] == '!')
    pad->isFed = pad->text[0] != 0; /* heap-use-after-free */
  pad->text = strdup(text);
}
