#include <stddef.h>

int parse(const char *data, signed char length) {
  return length == 0 ? 0 : data[length - 1];
}

int main(void) { return parse("hello", 5) != 'o'; }
