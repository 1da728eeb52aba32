#include "bugs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUG(name) static int name(const char *data, size_t size, int amount)
#pragma clang diagnostic ignored "-Wunused-parameter"

static char counts[8];

BUG(writesPastBlock) {
  char *block = opaque(malloc(size));
  block[size - 1 + amount] = 1; /* heap-buffer-overflow */
  free(block);
  return 0;
}

BUG(readsBeforeBlock) {
  char *block = opaque(calloc(4, 1));
  const char first = block[-amount]; /* heap-buffer-overflow */
  free(block);
  return first;
}

/* Two bugs of one kind, in lines that differ only in their numbers. */
BUG(hasTwoOverflows) {
  volatile char *block = opaque(malloc(4));
  block[3 + (amount && size % 2 == 0)] = 1; /* heap-buffer-overflow */
  block[3 + (amount && size % 2 == 1)] = 2; /* heap-buffer-overflow */
  free((char *)block);
  return 0;
}

BUG(copiesTooMuch) {
  char *block = opaque(malloc(size - amount));
  memcpy(block, data, size); /* heap-buffer-overflow */
  free(block);
  return 0;
}

BUG(forgetsTerminator) {
  char *copy = opaque(calloc(size + 1 - amount, 1));
  memset(copy, 'x', size);
  const size_t length = strlen(copy); /* heap-buffer-overflow */
  free(copy);
  return (int)length;
}

BUG(usesFreed) {
  char *block = calloc(4, 1);
  const char *stale = opaque(block);
  free(block);
  return amount ? *stale : 0; /* heap-use-after-free */
}

BUG(usesMoved) {
  char *block = calloc(4, 1);
  const char *before = opaque(block);
  char *moved = opaque(realloc(block, 400));
  const char first = *(amount ? before : moved); /* heap-use-after-free */
  free(moved);
  return first;
}

BUG(freesTwice) {
  void *block = malloc(size);
  void *copy = opaque(amount ? block : NULL);
  free(block);
  free(copy); /* double-free */
  return 0;
}

BUG(freesMiddle) {
  char *block = opaque(malloc(32));
  free(block + 16 * amount); /* bad-free */
  return 0;
}

BUG(overrunsGlobal) {
  return ((char *)opaque(counts))[7 + amount]; /* global-buffer-overflow */
}

BUG(overrunsLocal) {
  char name[8] = "";
  return ((char *)opaque(name))[7 + amount]; /* stack-buffer-overflow */
}

BUG(printsTooMuch) {
  char text[4];
  sprintf(opaque(text), "%d", 999 + amount); /* stack-buffer-overflow */
  return text[0];
}

BUG(overrunsArray) {
  char copy[size];
  char *end = (char *)opaque(copy) + size;
  end[amount - 1] = 1; /* dynamic-stack-buffer-overflow */
  return 0;
}

BUG(overlaps) {
  char *block = opaque(calloc(size + 2, 2));
  memcpy(block, block + size + 2 - amount, size + 2); /* memcpy-param-overlap */
  free(block);
  return 0;
}

BUG(subtractsTooMuch) {
  const size_t rest = amount ? -size - 1 : 0;
  memset(opaque(counts), 0, rest); /* negative-size-param */
  return 0;
}

Bug *const memoryBugs[] = {
    writesPastBlock,   readsBeforeBlock, hasTwoOverflows,  copiesTooMuch,
    forgetsTerminator, usesFreed,        usesMoved,        freesTwice,
    freesMiddle,       overrunsGlobal,   overrunsLocal,    printsTooMuch,
    overrunsArray,     overlaps,         subtractsTooMuch, NULL};
