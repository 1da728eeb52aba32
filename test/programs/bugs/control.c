#include "bugs.h"

#include <assert.h>
#include <stdlib.h>

#define BUG(name) static int name(const char *data, size_t size, int amount)
#pragma clang diagnostic ignored "-Wunused-parameter"

static volatile int sink;

BUG(followsNull) {
  return *(const char *)opaque(amount ? NULL : (void *)data); /* segv */
}

BUG(divides) {
  sink = 1 - amount;
  return 100 / sink; /* fpe */
}

BUG(asserts) {
  assert(amount == 0); /* abort */
  return 0;
}

BUG(allocatesTooMuch) {
  free(opaque(malloc((size_t)1 << 40 * amount))); /* out-of-memory */
  return 0;
}

/* Either allocation can be the one that passes the limit. */
BUG(hoards) {
  for (int i = 0; i < 10000 * amount; ++i) {
    opaque(malloc(40000 + size % 8 * 4000));
    opaque(malloc(100000)); /* out-of-memory */
  }
  return 0;
}

/* One recursion, with two ways round it. */
static int value(int way);
__attribute__((noinline)) static int list(int way) { return value(way) + sink; }
__attribute__((noinline)) static int table(int way) {
  return value(way) - sink;
}
__attribute__((noinline)) static int value(int way) {
  return way == 0 ? 0 : (way == 1 ? list(way) : table(way)) * sink;
}

BUG(recurses) {
  return value(amount * (1 + (int)(size % 2))); /* stack-overflow */
}

__attribute__((noinline)) static void work(size_t rounds) {
  for (size_t i = 0; i < rounds; ++i)
    sink = 1;
}

/* Nearly all of its time goes to inner loops, which end. */
BUG(neverAdvances) {
  for (size_t at = 0; at < size; at += 1 - amount) { /* timeout */
    if (size % 2 == 0)
      work(100);
    for (size_t i = 0; i < size % 2 * 100; ++i)
      sink = 2;
  }
  return 0;
}

/* The loop around it is not at fault. */
BUG(waitsInLoop) {
  for (size_t i = 0; i < size; ++i) {
    sink = amount;
    while (sink != 0) /* timeout */
      sink = 1;
  }
  return 0;
}

Bug *const controlBugs[] = {followsNull,      divides,     asserts,
                            allocatesTooMuch, hoards,      recurses,
                            neverAdvances,    waitsInLoop, NULL};
