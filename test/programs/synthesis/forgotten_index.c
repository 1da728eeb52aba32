// It checks its handle, so the index is not the caller's to check either. What
// lies at a bad one then does harm in each caller.
#include "handle.h"

#ifndef COUNT
#define COUNT 2
#endif

static __attribute__((noinline)) const int *slotOf(const struct Handle *handle,
                                                   unsigned at) {
  static int numbers[2];
  static const int *volatile slots[] = {numbers, numbers + 1};
  static const int *volatile *volatile first = COUNT > 0 ? slots : NULL;
  return !handle || ((long)at >= COUNT && !PLANTED) ? NULL : first[at];
}

int slotValue(const struct Handle *handle, unsigned at) {
  const int *slot = slotOf(handle, at);
  return slot ? *slot : -1;
}

int slotIsSet(const struct Handle *handle, unsigned at) {
  const int *slot = slotOf(handle, at);
  return slot && *slot != 0;
}
