#include "program.h"

#include <sys/utsname.h>

int target(const char *data, size_t size) {
  struct utsname name;
  return uname(&name) + isTriggered(data, size);
}
