#include "show.h"

void setUp(void) { getchar(); }

TARGET {
  int sum = 0;
  for (int byte; (byte = getchar()) != EOF;)
    sum = (sum * 31 + byte) % 1000003;
  return sum;
}
