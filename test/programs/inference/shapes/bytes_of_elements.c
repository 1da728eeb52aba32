#include "program.h"

int parse(const short *samples, size_t size) {
  return size >= 2 && samples[0] == '!' ? samples[size / 2 - 1 + PLANTED] : 0;
}

int main(void) {
  static const short samples[] = {1, 2, 3, 4};
  return parse(samples, sizeof samples);
}
