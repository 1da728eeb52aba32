#include "decoder.h"

int main(void) {
  static const char text[] = "hello";
  char copy[8];
  target(text, 5);
  decode();
  const char *start = firstByte();
  if (start)
    copyOut(copy, start, text + 5 - start);
  return 0;
}
