#include "program.h"

static const char table[16] = {0};

int parse(const unsigned char *block) {
  int sum = 0;
  for (int i = 0; i < 8; ++i)
    sum += block[i];
  return block[7] == '!' ? ((const char *)opaque((void *)table))[15 + PLANTED]
                         : sum == 0;
}

int main(void) {
  const unsigned char block[8] = {1, 0, 3};
  return parse(block);
}
