/* The count is of pixels, and the last one can be read past. */
#include "program.h"

int parse(const unsigned char *pixels, int count) {
  int sum = 0;
  for (int i = 0; i < 4 * count; ++i)
    sum += pixels[i];
  return count > 0 && pixels[0] == '!' ? pixels[4 * count - 1 + PLANTED] : sum;
}

int main(void) {
  const unsigned char pixels[16] = {0};
  return parse(pixels, 4);
}
