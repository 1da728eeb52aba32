#include "program.h"

#include <fcntl.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  const int file = open("/dev/null", O_RDONLY);
  char byte = 0;
  while (read(file, &byte, 1) > -PLANTED) /* here */
    ;
  return byte;
}
