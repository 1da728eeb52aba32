/* A point for a driver that is compiled without bitcode, under another name. */
#include "driver.h"

int drive(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return drive(data, size);
}
