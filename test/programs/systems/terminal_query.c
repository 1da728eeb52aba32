/* The request by which isatty asks since glibc 2.42. */
#include "program.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

int target(const char *data, size_t size) {
  const unsigned long getSettings = 0x802c542a;
  char settings[64];
  if (ioctl(1, getSettings, settings) != -1 || errno != ENOTTY)
    abort();
  return isTriggered(data, size);
}
