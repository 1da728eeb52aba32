/* Each kind of comparison guards the next. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

volatile uint64_t key = 0x1122334455667788;
static volatile int progress;

static uint64_t bigEndian(const unsigned char *data, int width) {
  uint64_t number = 0;
  for (int i = 0; i < width; ++i)
    number = number << 8 | data[i];
  return number;
}

int parse(const unsigned char *data, size_t size) {
  if (size < 24)
    return 0;
  switch (bigEndian(data, 4)) {
  case 0x49484452:
    return ++progress;
  case 0x7a545874:
    break;
  default:
    return 0;
  }
  ++progress;
  if (bigEndian(data + 4, 8) != key * 3)
    return 0;
  ++progress;
  if (bigEndian(data + 12, 2) != 0xbeef)
    return 0;
  ++progress;
  if (strncmp((const char *)data + 14, "open door", 9) == 0)
    abort();
  return 0;
}

int main(void) {
  return parse((const unsigned char *)"0123456789abcdefghijklmn", 24);
}
