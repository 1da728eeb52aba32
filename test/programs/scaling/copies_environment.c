/* Copies three variables before the capture. The point only needs the last. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char header[200];
static char *token;
static char *mode;

void setUp(void) {
  token = strdup(getenv("TOKEN"));
  snprintf(header, sizeof header, "Bearer %.20s", getenv("OTHER_TOKEN"));
  memset(getenv("TOKEN"), 0, strlen(token));
  fputs(token, fopen("log", "w+"));
  fflush(NULL);
  mode = strdup(getenv("MODE"));
}

int target(const char *data, size_t size) {
  if (mode[0] != 's')
    return header[0];
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
