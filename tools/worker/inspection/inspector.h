// Runs a slice's new inputs and its sample under the checks that cost much.
#pragma once

#include "tools/worker/fuzzing/finding_filter.h"

namespace invivo::worker {

class Inspector {
public:
  /// Both outlive this.
  Inspector(Session &session, const Inspection &task);

  /// A whole one reaches the same lines as a plain execution.
  void run(const std::string &input, bool isWhole);
  /// As many of the task's inputs as take little time.
  void runSample(const Status &status);
  /// Sends the findings of those runs, which takes others. Returns what the
  /// next inspection should spare.
  std::vector<sandbox::SparedBytes> report(const Status &status) &&;

private:
  struct Suspect {
    std::string input;
    bool hasFaulted = false;
    bool hasDiffered = false;
    bool hasOverflowed = false;
  };

  void noteFaults(FindingFilter &filter, const std::string &input);
  void noteUses(FindingFilter &filter, const std::string &input,
                VariedRuns::Subject subject);

  Session &session;
  const Inspection &task;
  std::vector<Suspect> suspects;
  std::vector<sandbox::SparedBytes> ofKnown = task.spared;
  std::uint64_t compared = 0;
  unsigned usesLeft = 32;
};

} // namespace invivo::worker
