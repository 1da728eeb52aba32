#include "program.h"

#include <stdio.h>

int target(const char *data, size_t size) {
  char word[5 - PLANTED];
  char letters[4];
  const char *line = isTriggered(data, size) ? "% a] four" : "% a] one";
  return sscanf(line, "%% %3[]a] %s", letters, word); /* here */
}
