#pragma once

#include "puzzle.h"

/* Its size is cut to 16 bits, which only the largest exceed. */
static inline void buildTable(const struct Record *record, unsigned first) {
  size_t size = 1;
  for (unsigned place = first; place < Width; ++place)
    size += scoreAt(record, place);
  size *= 272 / (Width - first);
  char *table = (char *)opaque(malloc(PLANTED ? (uint16_t)size : size));
  table[size - 1] = 0;
  free(table);
}
