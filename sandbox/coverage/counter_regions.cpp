#include "sandbox/coverage/counter_regions.h"

#include <cstring>

namespace invivo::sandbox {

CounterRegions::CounterRegions(const std::vector<AddressRange> &counters) {
  constexpr std::size_t mostRanges = 4096;
  for (const AddressRange range : counters)
    if (direct.size() + 1 < mostRanges) {
      direct.push_back(range);
    } else {
      surplus.push_back(range);
      copies.resize(copies.size() + range.size());
    }
}

std::vector<AddressRange> CounterRegions::registered() const {
  std::vector<AddressRange> all = direct;
  if (!copies.empty())
    all.push_back(
        {addressOf(copies.data()), addressOf(copies.data()) + copies.size()});
  return all;
}

void CounterRegions::clearSurplus() const {
  for (const AddressRange range : surplus)
    std::memset(pointerAt(range.begin), 0, range.size());
}

void CounterRegions::copySurplus() {
  void *next = copies.data();
  for (const AddressRange range : surplus)
    next = mempcpy(next, pointerAt(range.begin), range.size());
}

} // namespace invivo::sandbox
