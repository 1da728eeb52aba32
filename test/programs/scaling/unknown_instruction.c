/* On the trigger, it runs a trap, or else an instruction of no processor. */
#include "program.h"

int target(const char *data, size_t size) {
  if (isTriggered(data, size) && PLANTED)
    __builtin_trap();
  if (isTriggered(data, size))
    __asm__ volatile(".byte 0xc4, 0xff, 0x79, 0x00, 0xc0");
  return 0;
}
