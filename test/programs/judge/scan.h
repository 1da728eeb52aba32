#pragma once

#include <stddef.h>

struct ScanOptions {
  int (*isBlank)(int letter);
};
extern const struct ScanOptions scanDefaults;

typedef int ScanBool;

/* Its caller sets `total`. */
struct ScanState {
  int *total;
};

extern struct ScanState programsState;

int scanWith(const struct ScanOptions *options, const char *data, size_t size);
int scanInto(struct ScanState *state, const char *data, size_t size,
             ScanBool isStrict);
