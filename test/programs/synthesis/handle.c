#include "handle.h"

static const uint64_t seal = 0x2e560c893053c594U;

struct Handle *handleOpen(const char *key) {
  uint64_t hash = 0;
  for (; *key; ++key)
    hash = (hash ^ (unsigned char)*key) * 0x9e3779b97f4a7c15U;
  if (hash != seal)
    return NULL;
  struct Handle *handle = calloc(1, sizeof *handle);
  handle->seal = hash * (uintptr_t)handle;
  handle->capacity = 16;
  handle->bytes = calloc(1, handle->capacity);
  handle->part = calloc(1, sizeof *handle->part);
  handle->part->count = 4;
  return handle;
}

int handleIsSealed(const struct Handle *handle) {
  return handle->seal == seal * (uintptr_t)handle;
}

size_t handleSize(const struct Handle *handle) { return handle->size; }
