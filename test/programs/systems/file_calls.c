#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  char byte = 0;
  const int file = open("program.h", O_RDONLY);
  if (read(file, &byte, 1) != 1 || byte != '/' ||
      pread(file, &byte, 1, 1) != 1 || byte != '*' ||
      write(file, &byte, 1) != -1 || errno != EBADF || close(file) != 0)
    abort();
  return isTriggered(data, size);
}
