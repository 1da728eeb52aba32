// Tells whether the counters show anything new, in a small part of the time
// that libFuzzer takes over them.
#pragma once

#include "typesys/support/address.h"

#include <vector>

namespace invivo::sandbox {

class Novelty {
public:
  /// Each is of whole words.
  explicit Novelty(std::vector<AddressRange> counters);

  /// Whether a counter is in a range of counts, as libFuzzer has them, that it
  /// was in at no earlier call.
  bool note();
  /// Whether a counter is set that never was. It notes nothing.
  bool hasNewEdge() const;
  /// A bit for each range, for that counter and those after it in its array.
  const std::uint8_t *rangesSeenBy(Address counter) const;
  const std::vector<AddressRange> &counters() const { return ranges; }

private:
  std::vector<AddressRange> ranges;
  /// For each counter, a bit for each range.
  std::vector<std::uint8_t> seen;
};

} // namespace invivo::sandbox
