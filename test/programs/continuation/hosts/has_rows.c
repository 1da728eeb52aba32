#include "program.h"

int main(void) {
  static char rows[8][32] = {"a=1", "b=2", "c=3"};
  for (int i = 0; i < 8; ++i)
    target(rows[i], 3);
  return 0;
}
