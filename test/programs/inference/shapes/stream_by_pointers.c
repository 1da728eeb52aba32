#include "program.h"

int parse(size_t *availableIn, const char **nextIn, size_t *availableOut,
          char **nextOut) {
  const char *data = *nextIn;
  const size_t size = *availableIn;
  *nextIn += size;
  *availableIn = 0;
  if (*availableOut == 0 || !isTriggered(data, size))
    return 0;
  *(*nextOut)++ = data[size - 1 + PLANTED];
  --*availableOut;
  return 1;
}

int main(void) {
  static char room[16];
  const char *in = "hello, and what is not yet input";
  char *out = room;
  size_t inLeft = 5;
  size_t outLeft = sizeof room;
  return parse(&inLeft, &in, &outLeft, &out);
}
