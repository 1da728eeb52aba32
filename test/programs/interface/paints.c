#include "misuse.h"

static struct PaintReader reader;

int main(void) {
  const int status = paintStartReader(&reader);
  paintBeginChunk((const unsigned char *)"DATA", 100);
  return status != 0 || paintRead(&reader) != 0;
}
