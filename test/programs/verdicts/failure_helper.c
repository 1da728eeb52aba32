/* Two checks fail in one helper, which FORM chooses. */
#include "program.h"

#include <stdlib.h>

#if !defined FORM || FORM == 0
static __attribute__((noinline, noreturn)) void giveUp(void) { abort(); }
#define REQUIRE(condition) ((condition) ? (void)0 : giveUp())
#elif FORM == 1
static void stop(void) { abort(); }
static void giveUp(void) { stop(); }
#define REQUIRE(condition) ((condition) ? (void)0 : giveUp())
#elif FORM == 3
static void require(const void *found) {
  if (!found)
    abort();
}
#define REQUIRE(condition) require((condition) ? "" : NULL)
#elif FORM == 4
void stop(void);
static void giveUp(void) { stop(); }
#define REQUIRE(condition) ((condition) ? (void)0 : giveUp())
#else
static void require(int holds) {
  if (!holds)
    abort();
}
#define REQUIRE(condition) require(condition)
#endif

static void readKind(char kind) { REQUIRE(kind != '!' || !PLANTED); }
static void readVersion(char version) { REQUIRE(version != '#' || !PLANTED); }

int target(const char *data, size_t size) {
  if (size > 0) {
    readKind(data[0]);
    readVersion(data[0]);
  }
  return 0;
}
