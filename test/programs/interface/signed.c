/* The library reads back only what it has written itself. */
#include "box.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Box {
  int count;
};

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }

enum { signatureSize = 16 };

char *boxWrite(const Box *box) {
  char *text = malloc(signatureSize + 1);
  if (text)
    snprintf(text, signatureSize + 1, "%016" PRIx64, hashOf(box, sizeof *box));
  return text;
}

int boxParse(Box *box, const char *data, size_t size) {
  char *own = size < signatureSize ? NULL : boxWrite(box);
  const int isSigned =
      own && hashOf(own, signatureSize) == hashOf(data, signatureSize);
  free(own);
  if (!isSigned || (size == signatureSize && !PLANTED))
    return -1;
  return data[signatureSize] & 0x7f; /* heap-buffer-overflow */
}
