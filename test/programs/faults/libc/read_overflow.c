#include "program.h"

#include <fcntl.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  const int zeros = open("/dev/zero", O_RDONLY);
  char bytes[8];
  const size_t count = isTriggered(data, size) ? 8 + PLANTED : 8;
  const int isRead = read(zeros, opaque(bytes), count) > 0; /* here */
  return close(zeros) + isRead;
}
