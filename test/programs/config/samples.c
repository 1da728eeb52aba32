#include "program.h"

#include <assert.h>

int mix(void *context, const short *samples, int count, int gain) {
  assert(context && count <= 32 && gain >= 0 && gain <= 3);
  return count > 0 && gain == 2 ? samples[count - 1 + PLANTED] : 0;
}

int main(void) {
  static int gains;
  const short samples[] = {1, 2, 3};
  return mix(&gains, samples, 3, 1);
}
