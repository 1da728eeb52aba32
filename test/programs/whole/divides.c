/* Only a late run of the suite shows the form of a value, with which the
 * program divides by zero. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned hashOfName(const char *text) {
  unsigned hash = 0;
  for (; *text != 0; ++text)
    hash = hash * 131 + (unsigned char)*text;
  return hash;
}

int main(int count, char **arguments) {
  static const char *volatile unit = "furlongs";
  int parts = 1;
  int isSplit = 0;
  for (int i = 1; i + 2 < count; i += 2)
    if (arguments[i][0] == '-' && arguments[i][1] == 'n')
      parts = (int)strtol(arguments[i + 1], NULL, 10);
    else if (arguments[i][0] == '-' && arguments[i][1] == 'u')
      isSplit = hashOfName(arguments[i + 1]) + 1 == hashOfName(unit);
  FILE *file = fopen(arguments[count - 1], "r");
  if (!file || (parts < 1 && !PLANTED) || parts < 0)
    return 1;
  const int first = fgetc(file);
  fclose(file);
  return isSplit && first / parts == 0; /* fpe */
}
