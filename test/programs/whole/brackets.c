/* One parser in main, with no library. */
#include "program.h"

#include <stdio.h>

int main(void) {
  int opened[8];
  int depth = 0;
  for (int letter, at = 0; (letter = getchar()) != EOF; ++at)
    if (letter == '(' && depth < 8 + PLANTED)
      opened[depth++] = at;
    else if (letter == ')' && depth > 0)
      printf("%d\n", opened[--depth]);
  return 0;
}
