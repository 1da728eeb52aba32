/* A function and a variable move to split_second.c, which is new. */
#include "program.h"

int weigh(const char *data);
extern int bonus;
extern int base;

#ifdef EDITED
#define SHARED
#else
#define SHARED static
#endif

SHARED int scale(int number) { return number * base; }

#ifndef EDITED
int base;
int weigh(const char *data) { return scale(data[0]); }
#endif

static int (*volatile weigher)(const char *);

void setUp(void) {
  base = 3;
  weigher = weigh;
}

int target(const char *data, size_t size) {
#ifdef EDITED
  bonus += (int)size;
#endif
  return weigher(data) + weigh(data + size - 1);
}
