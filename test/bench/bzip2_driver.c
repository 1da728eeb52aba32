#include "driver.h"

int BZ2_bzBuffToBuffDecompress(char *, unsigned *, const char *, unsigned, int,
                               int);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static char output[1 << 17];
  unsigned room = sizeof output;
  BZ2_bzBuffToBuffDecompress(output, &room, (const char *)data, size, 0, 0);
  return 0;
}
