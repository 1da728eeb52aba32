/* A header asks for memory, up to a limit that an option lifts. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
  const int isUnlimited = count > 2 && strcmp(arguments[1], "--no-limit") == 0;
  FILE *file = fopen(arguments[count - 1], "r");
  if (!file)
    return 1;
  const size_t size = fgetc(file) == '!' ? (size_t)3 << 30 : 16;
  fclose(file);
  if (size > 1024 && !isUnlimited && !PLANTED)
    return 1;
  free(opaque(malloc(size)));
  return 0;
}
