#include "pad.h"

Pad *padNew(void) {
  static const int mark = 1;
  Pad *pad = calloc(1, sizeof *pad);
  if (pad)
    *pad = (Pad){.marks = {&mark, &mark, &mark}, .text = strdup("")};
  return pad;
}

void padFree(Pad *pad) {
  free(pad->text);
  free(pad);
}
