#include "misuse.h"

static struct PaintReader reader;

int main(void) {
  const int status = paintStartReader(&reader);
  paintBeginChunk((const unsigned char *)"DATA", 100);
  const char *names[] = {"red", "green", 0};
  return status != 0 || paintFind(names) != 1 || paintRead(&reader) != 0;
}
