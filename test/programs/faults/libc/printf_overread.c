#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  char word[4] = {'a', 'b', 'c'};
  word[3] = PLANTED && isTriggered(data, size) ? 'd' : 0;
  return printf("%d %.1f %Lg %.2s %s\n", 1, 2.0, 3.0L, word, word); /* here */
}
