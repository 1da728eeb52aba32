/* A comparison, a switch and a memcmp, with no operand that the input holds. */
#include "puzzle.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  if (maskedWord(&record, 0) != maskedWord(&record, 4))
    return 1;
  const uint32_t tag = maskedWord(&record, 12);
  switch (maskedWord(&record, 8)) {
  case 0x0ddba115:
    return 2;
  case 0x7e57ab1e:
    if (memcmp(&tag, "W\x81y\x9f", sizeof tag) == 0)
      mark(1, 1);
    return 3;
  default:
    return 4;
  }
}
