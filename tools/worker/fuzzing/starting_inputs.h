// Sorts the inputs that a slice starts from into those that this snapshot needs
// and those that it does not. libFuzzer runs them shortest first.
#pragma once

#include "sandbox/coverage/novelty.h"
#include "tools/protocol/worker_channel.h"
#include "typesys/support/address.h"

namespace invivo::worker {

class StartingInputs {
public:
  StartingInputs(const Path &corpus, const std::vector<AddressRange> &counters);

  /// After its execution. A useful one that the corpus lacks is sent to it, so
  /// that the corpus stands on its own. Returns whether it is useful.
  bool add(std::string_view input);

  std::set<std::string> useful;
  std::set<std::string> redundant;

private:
  std::set<std::string> inCorpus;
  sandbox::Novelty novelty;
};

} // namespace invivo::worker
