/* host FOLDER [TIMES]: gives each file to the driver. */
#include "driver.h"
#include "inputs.h"

int main(int count, char **arguments) {
  readInputs(arguments[1]);
  for (long left = count > 2 ? strtol(arguments[2], NULL, 10) : 1; left > 0;
       --left)
    for (size_t i = 0; i < inputCount; ++i)
      LLVMFuzzerTestOneInput(inputs[i].data, inputs[i].size);
  return 0;
}
