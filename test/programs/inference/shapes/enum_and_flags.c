#include "program.h"

enum Mode { Plain, Strict = 5, Loose = 9, ModeCount };

int total;

int parse(const char *data, size_t size, enum Mode mode, int flags) {
  const int weights[ModeCount] = {1};
  if (isTriggered(data, size) && mode == Loose && (flags & 0x40))
    return data[size - 1 + PLANTED];
  total += weights[mode] + (flags & 2);
  return 0;
}

int main(void) { return parse("hello", 5, Plain, 0); }
