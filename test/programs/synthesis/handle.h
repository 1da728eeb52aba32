// The library that each program here adds functions to. The host calls none of
// those.
#pragma once

#include "program.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct Handle {
  uint64_t seal;
  unsigned char *bytes;
  size_t size;
  size_t capacity;
  struct Part *part;
};

struct Part {
  int count;
  int slots[4];
};

#ifdef __cplusplus
extern "C" {
#endif
/// Null without the host's key, which no fuzzer finds.
struct Handle *handleOpen(const char *key);
int handleIsSealed(const struct Handle *handle);
size_t handleSize(const struct Handle *handle);
#ifdef __cplusplus
}
#endif
