// Chooses the inputs, beside those of the corpus, that get the checks which
// cost much. Undefined behaviour need not come with new coverage.
#pragma once

#include "tools/session/session.h"

#include <unordered_map>

namespace invivo::worker {

class Sampler {
public:
  explicit Sampler(Session &session) : session(session) {}

  /// Right after an execution that did not crash. It may make another, and then
  /// puts the counters back.
  void note(std::string_view input);
  /// Likewise for a starting input that has no coverage of its own.
  void noteSeed(std::string_view input);

  /// As in FuzzTask::Answer.
  Texts suspects;
  Texts picks;

private:
  /// Returns whether it has become a suspect.
  bool screen(std::string_view input, bool triesFill);
  bool hasRareOverflow();
  bool dependsOnFill(std::string_view input);
  void pick(std::string_view input);

  Session &session;
  std::uint64_t count = 0;
  std::uint64_t pickPeriod = 512;
  std::uint64_t suspectBytes = 0;
  unsigned fillSuspects = 0;
  unsigned seeds = 0;
  /// By place, in how many executions.
  std::unordered_map<Address, std::uint64_t> overflows;
};

} // namespace invivo::worker
