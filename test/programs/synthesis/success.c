// Each step says in its own way that it has succeeded, and the bug needs all.
#include "handle.h"

static int steps;
static volatile int four = 4;

/// Its failures lie behind more checks than its success.
int stepNested(struct Handle *handle) {
  for (int i = 0; i < four; ++i)
    if (handle->part) {
      if (four > 5)
        return 0;
      if (four > 4)
        return 0;
    }
  steps |= 1;
  return 1;
}

/// Its failure comes last.
int stepLabelled(struct Handle *handle) {
  if (steps != 1 || !handle->part)
    goto failed;
  steps |= 2;
  return 0;
failed:
  steps = 0;
  return 1;
}

/// Its result is a count, and no status.
int stepBounded(struct Handle *handle) {
  int count = four;
  if (count > 100)
    count = 100;
  steps |= steps == 3 && handle->part ? 4 : 0;
  return count;
}

int stepLast(struct Handle *handle, const uint8_t *data, size_t size) {
  if (steps != 7 || !handle->part || size < 2 - PLANTED)
    return 0;
  return data[1]; /* heap-buffer-overflow */
}
