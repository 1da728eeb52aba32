/* A test framework, whose labels have to be short. */
#include <stdio.h>

int checkThat(const char *file, int line, const char *label, int holds) {
  char text[32];
  sprintf(text, "%s", label);
  return printf("%s:%d: %s\n", file, line, text) < 0 || !holds;
}
