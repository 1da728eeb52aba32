#include "program.h"

#include <assert.h>

int answer(void);
int fromFileAssembly(void);

__asm__(".pushsection .text\n"
        ".globl fromFileAssembly\n"
        ".type fromFileAssembly, @function\n"
        "fromFileAssembly: mov $7, %eax; ret\n"
        ".popsection");

int target(const char *data, size_t size) {
  int value = 1;
  __asm__("add $2, %0" : "+r"(value));
  assert(answer() == 42 && fromFileAssembly() == 7 && value == 3);
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : value;
}
