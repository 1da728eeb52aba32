#include "decoder.h"

int main(void) {
  target("hello", 5);
  lookUp(NULL);
  return !isLetter(firstByte());
}
