#include "word.h"

#include <stdio.h>

int countWords(void) {
  char line[128];
  size_t size = 0;
  for (int letter; size < sizeof line && (letter = getchar()) != EOF;)
    line[size++] = (char)letter;
  return copyWord(line, size);
}
