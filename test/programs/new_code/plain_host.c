#include "program.h"

void finish(void);

int main(void) {
  target("hello", 5);
  finish();
  return 0;
}
