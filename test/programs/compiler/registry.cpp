#include "registry.h"
#include "program.h"

#include <cassert>

int target(const char *data, size_t size) {
  assert(&nameInOtherFile() == &registryName && registryName.size() == 40);
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
