#include "program.h"

#include <assert.h>
#include <sys/socket.h>

int target(const char *data, size_t size) {
  const int endpoint = socket(AF_UNIX, SOCK_STREAM, 0);
  assert(endpoint >= 0 || !PLANTED);
  return isTriggered(data, size);
}
