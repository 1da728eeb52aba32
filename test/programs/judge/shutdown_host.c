#include "program.h"

void windDown(void);

int main(void) {
  target("hello", 5);
  windDown();
  return 0;
}
