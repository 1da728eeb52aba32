/* One option asks for a run without end, and another would remove a file. With
 * the bug, so does some data. */
#include "program.h"

#include <stdio.h>
#include <string.h>

__attribute__((noinline)) static int skip(FILE *file, int letter) {
  return PLANTED && letter == '!' ? letter : getc(file);
}

int main(int count, char **arguments) {
  for (int i = 1; i < count - 1; ++i)
    if (strcmp(arguments[i], "--forever") == 0)
      for (volatile int isOn = 1; isOn;) {
      }
    else if (strcmp(arguments[i], "--remove") == 0)
      remove(arguments[count - 1]);
  FILE *file = fopen(arguments[count - 1], "r");
  for (int letter = 0; file && letter != EOF;)
    letter = skip(file, letter);
  return 0;
}
