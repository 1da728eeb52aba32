#include "handle.h"

#include <stdarg.h>

int alwaysCrashes(struct Handle *handle) {
  return handle->bytes[handle->capacity];
}

void neverEnds(struct Handle *handle) {
  for (volatile size_t *size = &handle->size; *size == 0;) {
  }
}

void leaves(int status) { exit(status); }

int doesNothing(int ignored) {
  (void)ignored;
  return 0;
}

int sum(int count, ...) {
  va_list numbers;
  va_start(numbers, count);
  const int first = va_arg(numbers, int);
  va_end(numbers);
  return first;
}

int works(struct Handle *handle) { return handle->bytes[0]; }

/// The second crashes until the first has been called.
static int *late;
void prepareLate(void) { late = calloc(1, sizeof *late); }
int useLate(void) { return *late; }
