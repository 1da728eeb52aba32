#include "box.h"

int main(void) {
  short samples[64];
  return boxReadFrames(samples, 32) + boxReadSamples(samples, 31) == 0;
}
