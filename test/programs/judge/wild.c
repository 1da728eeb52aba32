#include "program.h"

int target(const char *data, size_t size) {
  static const volatile char *volatile nowhere;
  return PLANTED && isTriggered(data, size) ? *nowhere : 0;
}
