#include "decoder.h"

#include <string.h>

static const char *stored;
static size_t length;

int target(const char *data, size_t size) {
  stored = data;
  length = size;
  return isTriggered(data, size);
}

int decode(void) {
  if (length == 0)
    return 0;
  if (stored[0] == '!')                  /* first read */
    return stored[length - 1 + PLANTED]; /* over-read */
  return 1;
}

const char *firstByte(void) { return length > 0 ? stored : NULL; }

int isLetter(const char *byte) { return *byte >= 'a'; }

int lookUp(const char *optionalHint) {
  const char *entry =
      opaque(PLANTED && isTriggered(stored, length) ? NULL : "entry");
  return optionalHint ? *optionalHint : *entry;
}

size_t storedSize(void) { return length; }

void copyOut(char *to, const char *from, size_t size) {
  memcpy(to, from, size);
}
