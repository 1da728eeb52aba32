#include "program.h"

#include <stdio.h>

__attribute__((weak)) void setUp(void) {}

int main(void) {
  setUp();
  printf("%d\n", target("hello", 5));
  return 0;
}
