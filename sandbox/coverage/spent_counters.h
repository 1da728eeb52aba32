// Turns a counter that has been seen in every range of counts into a flag, by
// changing the code. Those are the counters of the hottest loops, where each
// round has to wait for the last one's increment. The path still shows.
#pragma once

#include "sandbox/coverage/novelty.h"

namespace invivo::sandbox {

class SpentCounters {
public:
  /// One file's machine code, which is read-only, and what it counts in.
  struct Code {
    AddressRange text;
    AddressRange counters;
  };

  /// `novelty` has those counters, and outlives this.
  SpentCounters(const std::vector<Code> &files, const Novelty &novelty);

  /// Between executions.
  void retire();

private:
  struct Increment {
    std::uint8_t *opcode;
    const std::uint8_t *seen;
  };
  struct File {
    AddressRange pages;
    std::vector<Increment> increments;
  };

  std::vector<File> files;
};

} // namespace invivo::sandbox
