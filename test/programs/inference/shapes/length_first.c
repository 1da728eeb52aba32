#include "program.h"

int parse(unsigned amount, const unsigned char *bytes) {
  return isTriggered((const char *)bytes, amount) ? bytes[amount - 1 + PLANTED]
                                                  : 0;
}

int main(void) {
  static const unsigned char bytes[] = {1, 2, 3, 0, 5};
  return parse(sizeof bytes, bytes);
}
