/* One length counts frames of two samples, and one counts samples. */
#include "box.h"

static volatile short level = 5;

size_t boxReadFrames(short *out, size_t size) {
  for (size_t i = 0; i < 2 * size; ++i)
    out[i] = level;
  return size;
}

size_t boxReadSamples(short *out, size_t size) {
  for (size_t i = 0; i < size || (PLANTED && i < 8); ++i)
    out[i] = level; /* heap-buffer-overflow */
  return size;
}
