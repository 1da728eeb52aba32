#include "show.h"

static void sayLast(void) { fputs("from atexit\n", stderr); }

__attribute__((destructor)) static void sayVeryLast(void) {
  puts("from a destructor");
}

void setUp(void) { atexit(sayLast); }

TARGET { exit(3); }
