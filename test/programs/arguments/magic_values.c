#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int parse(const char *data, size_t size) {
  uint32_t number = 0;
  if (size < 16)
    return 0;
  memcpy(&number, data, sizeof number);
  if (number == 0x5ca1ab1e && memcmp(data + 4, "PASSWORD", 8) == 0)
    abort();
  return 0;
}

int main(void) { return parse("0123456789abcdef", 16); }
