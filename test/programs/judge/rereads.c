/* It reads a file's first byte, which the host has seen to be a letter. */
#include "program.h"

#include <fcntl.h>
#include <unistd.h>

static char first;

int loadFile(const char *path) {
  const int file = open(path, O_RDONLY);
  const long count = read(file, &first, 1);
  close(file);
  return count < 0;
}

int share(void) {
  volatile int parts = first != '!';
  return 100 / parts;
}
