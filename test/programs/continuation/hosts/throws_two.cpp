#include "program.h"

#include <stdexcept>

int target(const char *data, size_t size) {
  if (size > 0 && data[0] == '?')
    throw std::runtime_error("the host catches this");
  if (PLANTED && isTriggered(data, size))
    throw 1; // here
  return 0;
}
