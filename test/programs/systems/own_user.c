#include "program.h"

#include <stdio.h>
#include <unistd.h>

static void showStart(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file)
    return;
  putchar(getc(file));
  fclose(file);
}

int target(const char *data, size_t size) {
  showStart("private/secret");
  showStart("public");
  return (int)geteuid() + isTriggered(data, size);
}
