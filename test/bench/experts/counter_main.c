/* A point for a maintainers' driver that is compiled without bitcode, under
 * another name, so that invivo can count the lines of its corpus. */
#include "../driver.h"

int drive(const uint8_t *data, size_t size);
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
__attribute__((weak)) int LLVMFuzzerInitialize(int *count, char ***arguments);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return drive(data, size);
}

int main(int count, char **arguments) {
  static uint8_t data[8];
  if (LLVMFuzzerInitialize)
    LLVMFuzzerInitialize(&count, &arguments);
  LLVMFuzzerTestOneInput(data, sizeof data);
  return 0;
}
