/* What the puzzles share. None of it branches on the data, so coverage learns
 * nothing from it. */
#pragma once

#include "program.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { Width = 16 };

/* The input, cut or padded. */
struct Record {
  unsigned char bytes[Width];
};

static inline struct Record recordOf(const char *data, size_t size) {
  struct Record record = {{0}};
  memcpy(record.bytes, data, size < Width ? size : Width);
  return record;
}

/* From 0 to 255. No one byte is the best at every place. */
static inline unsigned scoreAt(const struct Record *record, unsigned place) {
  return (record->bytes[place] * 167 + place * 59) & 255;
}

/* Neither the result nor the key is in the input. With the key alone, putting
 * a result back into the input would undo it. */
static inline uint32_t maskedWord(const struct Record *record, unsigned place) {
  static volatile uint32_t key = 0x5bd1e995;
  uint32_t word = 0;
  memcpy(&word, &record->bytes[place], sizeof word);
  word ^= key * (place + 1);
  const unsigned turn = key % 8 + place;
  return word << turn | word >> (32 - turn);
}

/* The bug, when `index` is `size` or more. */
static inline void mark(size_t size, size_t index) {
  char *marks = (char *)opaque(malloc(size));
  marks[PLANTED ? index : index % size] = 1;
  free(marks);
}

/* Eight gates, of which the first `waived` are open to any byte. Returns how
 * many the record passes. */
static inline unsigned passGates(const struct Record *record, unsigned waived) {
  volatile unsigned passed = 0;
#define GATE(n)                                                                \
  if ((scoreAt(record, (n) + 1) % 16 != 5) & (waived <= (n)))                  \
    return passed;                                                             \
  passed = (n) + 1
  GATE(0);
  GATE(1);
  GATE(2);
  GATE(3);
  GATE(4);
  GATE(5);
  GATE(6);
  GATE(7);
  return passed;
}
