#include "program.h"

int parse(const char *data, size_t *length) {
  const size_t size = *length;
  *length = 0;
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}

int main(void) {
  size_t length = 5;
  return parse("hello", &length);
}
