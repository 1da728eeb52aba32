#include "decoder.h"

int main(void) {
  volatile int isStuck = target("hello", 5);
  while (isStuck) {
  }
  return 0;
}
