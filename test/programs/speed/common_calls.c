#include "program.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int target(const char *data, size_t size) {
  FILE *file = fopen("program.h", "r");
  assert(file && fgetc(file) == '/');
  fclose(file);
  fwrite(data, 1, size, stderr);
  char salt[8];
  arc4random_buf(salt, sizeof salt);
  return time(NULL) + clock() == 0;
}
