#pragma once

#include <stddef.h>

struct Digits {
  int state[8];
  const char *text;
  size_t count;
};

int digitsLoad(struct Digits *digits, const char *text, size_t count);
int digitsWeigh(struct Digits *digits);
