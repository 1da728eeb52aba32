// libFuzzer has room for 4096 ranges of counters, and writes past its table if
// given more. Any further ones reach it as copies, in one range.
#pragma once

#include "typesys/support/address.h"

#include <vector>

namespace invivo::sandbox {

class CounterRegions {
public:
  explicit CounterRegions(const std::vector<AddressRange> &counters);

  /// What libFuzzer scans and clears.
  std::vector<AddressRange> registered() const;

  /// Before and after each execution.
  void clearSurplus() const;
  void copySurplus();

private:
  std::vector<AddressRange> direct;
  std::vector<AddressRange> surplus;
  std::vector<std::uint8_t> copies;
};

} // namespace invivo::sandbox
