/* What host.c and the small programs share. Each program is a library with one
 * behaviour. PLANTED is 1 for its bug and 0 for its correct twin. */
#pragma once

#include <stddef.h>

#ifndef PLANTED
#define PLANTED 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Runs before the capture. Optional. */
void setUp(void);
/* The point. The host calls it once, with "hello". */
int target(const char *data, size_t size);

#ifdef __cplusplus
}
#endif

static inline int isTriggered(const char *data, size_t size) {
  return size > 0 && data[0] == '!';
}

/* The same pointer, but the compiler cannot know that. */
static inline void *opaque(void *pointer) {
  void *volatile copy = pointer;
  return copy;
}
