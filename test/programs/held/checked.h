#pragma once

#include <stddef.h>

struct digits {
  int state[8];
  const char *text;
  size_t count;
};

int digitsLoad(struct digits *digits, const char *text, size_t count);
int digitsWeigh(struct digits *digits);
