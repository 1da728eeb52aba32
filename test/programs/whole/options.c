/* The bug needs an option that the run was not given, and another file. */
#include "letters.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
  int isWide = 0;
#ifdef BY_HAND
  int next = 1;
  for (; next < count && arguments[next][0] == '-'; ++next)
    if (strcmp(arguments[next] + 1, "style") == 0 && next + 1 < count)
      isWide = strcmp(arguments[++next], "broad") == 0;
    else
      return 2;
#else
  static const struct option options[] = {
      {"wide-letters", no_argument, NULL, 1}, {0}};
  for (int one;
       (one = getopt_long(count, arguments, "q", options, NULL)) != -1;)
    if (one == '?')
      return 2;
    else
      isWide |= one == 1;
  const int next = optind;
#endif
  FILE *file = next < count ? fopen(arguments[next], "r") : NULL;
  if (!file)
    return 2;
  for (int letter; (letter = getc(file)) != EOF;)
    if (isWide && letter == '?')
      widen(letter);
  return fclose(file);
}
