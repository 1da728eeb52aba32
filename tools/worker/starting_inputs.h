// Sorts the inputs that a turn starts from into those that this snapshot needs
// and those that it does not. libFuzzer runs them shortest first.
#pragma once

#include "tools/worker/protocol.h"
#include "typesys/support/address.h"

namespace invivo::worker {

class StartingInputs {
public:
  explicit StartingInputs(const Path &corpus);

  /// After its execution. A useful one that the corpus lacks is sent to it, so
  /// that the corpus stands on its own. Returns whether it is useful.
  bool add(std::string_view input, const std::vector<AddressRange> &counters);

  std::set<std::string> useful;
  std::set<std::string> redundant;

private:
  std::set<std::string> inCorpus;
  /// For each counter, a bit for each range of counts that it has had.
  std::vector<std::uint8_t> seen;
};

} // namespace invivo::worker
