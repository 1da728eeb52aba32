#include "decoder.h"

int main(void) {
  target("hello", 5);
  return decode() + 6;
}
