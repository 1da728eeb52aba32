#pragma once

#include <stdint.h>

/* Of 8 bytes. Comparing two of these gives none of the bytes away. */
static inline uint64_t hashAt(const char *data) {
  uint64_t hash = 0;
  for (int i = 0; i < 8; ++i)
    hash = (hash ^ (unsigned char)data[i]) * 0x9e3779b97f4a7c15;
  return hash;
}
