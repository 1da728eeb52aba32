/* Makes any fuzzer run the files of $FIXED_SET and nothing else: its own input
 * only draws one of them. The driver is compiled under the name `drive`. */
#include "driver.h"
#include "inputs.h"

int drive(const uint8_t *data, size_t size);

__attribute__((constructor)) static void setUp(void) {
  readInputs(getenv("FIXED_SET"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; ++i)
    hash = (hash ^ data[i] ^ (hash >> 29)) * 0x9e3779b97f4a7c15;
  const struct Input *input = &inputs[(hash >> 32) % inputCount];
  return drive(input->data, input->size);
}
