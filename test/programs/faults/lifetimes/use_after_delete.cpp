#include "program.h"

#include <memory>

namespace {
std::unique_ptr<int> owner;
} // namespace

void setUp() { owner = std::make_unique<int>(7); }

int target(const char *data, size_t size) {
  const int *seen = owner.get();
  if (isTriggered(data, size))
    owner = std::make_unique<int>(8);
  return PLANTED ? *seen : *owner; /* here */
}
