/* Twelve planted bugs, each in a function of its own, from easy to hard. */
#include "program.h"

#include <stdlib.h>

static char *table;
static volatile int depth;

void setUp(void) { table = calloc(4, 1); }

#define STEP(number, next)                                                     \
  __attribute__((noinline)) static int step##number(const char *data,          \
                                                    size_t size) {             \
    if (size < 2 || (char)(data[0] * 7) != (char)('a' + (number)))             \
      return 0;                                                                \
    ++depth;                                                                   \
    if ((char)(data[1] * 5) == '!')                                            \
      return table[3 + PLANTED];                                               \
    return next(data + 1, size - 1);                                           \
  }

static int end(const char *data, size_t size) { return size > 0 && *data; }
STEP(12, end)
STEP(11, step12)
STEP(10, step11)
STEP(9, step10)
STEP(8, step9)
STEP(7, step8)
STEP(6, step7)
STEP(5, step6)
STEP(4, step5)
STEP(3, step4)
STEP(2, step3)
STEP(1, step2)

int target(const char *data, size_t size) { return step1(data, size); }
