/* Much of what a C object can hold. `target` uses all of it, and the program
 * prints what it sees, for comparison with clang's build. */
#include "program.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define ENTRY __attribute__((section("entries"), used, retain))
ENTRY static const int firstEntry = 3;
ENTRY static const int secondEntry = 4;
extern const int entriesBegin[] __asm__("__start_entries");
extern const int entriesEnd[] __asm__("__stop_entries");

static int twice(int value) { return 2 * value; }
__attribute__((used)) static int (*chooseDoubling(void))(int) { return twice; }
int doubled(int value) __attribute__((ifunc("chooseDoubling")));

int total = 1;
extern int totalAlias __attribute__((alias("total")));
int readTotal(void) { return total; }
int readTotalAlias(void) __attribute__((alias("readTotal")));

__attribute__((weak)) extern int absent(void);
static _Thread_local int perThread = 5;
static int constructed;
static int (*savedFunction)(void);
static char *block;

__attribute__((constructor)) static void construct(void) { ++constructed; }

struct Wide {
  long values[5];
};

static long sum(struct Wide wide, int count, ...) {
  va_list more;
  va_start(more, count);
  long result = wide.values[4];
  while (count-- > 0)
    result += (long)va_arg(more, double);
  va_end(more);
  return result;
}

void setUp(void) {
  block = malloc(4);
  savedFunction = readTotal;
  totalAlias = 9;
  ++perThread;
  printf("%td entries\n", entriesEnd - entriesBegin);
}

int target(const char *data, size_t size) {
  int entries = 0;
  for (const int *entry = entriesBegin; entry < entriesEnd; ++entry)
    entries += *entry;
  assert(entries == 7);
  assert(doubled(4) == 8);
  assert(total == 9 && readTotalAlias() == 9 && savedFunction() == 9);
  assert(savedFunction == readTotal);
  assert(!absent && perThread == 6 && constructed == 1);
  assert(sum((struct Wide){{0, 0, 0, 0, 1}}, 2, 2.0, 3.0) == 6);
  if (isTriggered(data, size))
    block[3 + PLANTED] = 1;
  return entries;
}
