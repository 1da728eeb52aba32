/* What the libraries here offer. Each defines some of it. */
#pragma once

#include "program.h"

#include <stdint.h>

typedef struct Box Box;
typedef struct Key Key;

Box *boxNew(void);
Box *boxNewWriter(void);
void boxWriteAs(Box *box, const char *format);
int boxWriteName(Box *box, const char *name);
void boxFree(Box *box);
int boxParse(Box *box, const char *data, size_t size);
int boxLoad(const char *path);
void boxSetFlags(Box *box, int flags);
int boxAdd(Box *box, const char *name);
int boxVisit(Box *box, int (*visit)(int item));
char *boxWrite(const Box *box);
size_t boxReadFrames(short *out, size_t size);
size_t boxReadSamples(short *out, size_t size);

Key *keyNew(uint64_t code);
int boxUnlock(Box *box, const Key *first, const Key *second);

/* No fuzzer works this backwards. */
static inline uint64_t hashOf(const void *data, size_t size) {
  uint64_t hash = 14695981039346656037U;
  for (size_t i = 0; i < size; ++i)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211U;
  return hash;
}
