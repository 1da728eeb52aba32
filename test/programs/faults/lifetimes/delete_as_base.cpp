#include "program.h"

namespace {
struct Base {
  int first = 0;
};
struct Derived : Base {
  int second = 0;
};
} // namespace

int target(const char *data, size_t size) {
  auto *object = static_cast<Derived *>(opaque(new Derived));
  if (PLANTED && isTriggered(data, size))
    delete static_cast<Base *>(object); // here
  else
    delete object;
  return 0;
}
