/* One input from standard input for each fork of AFL++'s deferred server. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  static uint8_t buffer[1 << 20];
#ifdef __AFL_HAVE_MANUAL_CONTROL
  __AFL_INIT();
#endif
  const ssize_t size = read(STDIN_FILENO, buffer, sizeof buffer);
  if (size < 0)
    return 1;
  uint8_t *exact = malloc(size);
  LLVMFuzzerTestOneInput(memcpy(exact, buffer, size), size);
  free(exact);
  _exit(0);
}
