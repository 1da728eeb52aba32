#include "decoder.h"

int main(void) {
  target("hello", 5);
  return *firstByte() != 'h';
}
