#include "program.h"

#include <stdlib.h>
#include <sys/syscall.h>

/* Jumps to the one system call instruction of the worker's that does not trap,
 * whose address is in TARGET, to delete a file of the test's. */
int target(const char *data, size_t size) {
  const long instruction = strtol(getenv("TARGET"), NULL, 0);
  if (isTriggered(data, size))
    __asm__ volatile("call *%2" ::"a"(SYS_unlinkat), "D"(-100L),
                     "r"(instruction), "S"(getenv("VICTIM")), "d"(0L)
                     : "rcx", "r11", "memory");
  return 0;
}
