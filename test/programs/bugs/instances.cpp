// One bug in a template, which has two instances.
#include "program.h"

#include <vector>

namespace {

template <class Item> struct Table {
  std::vector<Item> items = std::vector<Item>(4);

  Item last(int beyond) const { return items.data()[3 + beyond]; }
};

} // namespace

int target(const char *data, size_t size) {
  const int beyond = PLANTED && isTriggered(data, size);
  return size % 2 == 0 ? Table<char>().last(beyond)
                       : static_cast<int>(Table<double>().last(beyond));
}
