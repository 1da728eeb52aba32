#include "bugs.h"

int main(void) {
  parseBuffer("1 first", 7);
  parseBuffer("2 and a second", 14);
  parseString("3 a string");
  parseFile("input.txt");
  return 0;
}
