// Runs all that a campaign's folder holds again, mostly on newer code. It
// changes nothing in the folder.
#pragma once

#include "tools/libinvivo/replay.h"
#include "tools/libinvivo/summary.h"

namespace invivo {

struct RegressionOptions {
  Path folder;
  /// With none, the one that `invivo run` left in the folder.
  std::vector<Path> images;
  bool runsCorpus = true;
  /// Its image and inputs are not used.
  ReplayOptions replay;
};

/// Each `inputFile` starts with the folder.
struct Regression {
  struct Undecided {
    Path input;
    std::string reason;
  };

  /// As they were stored.
  std::vector<SavedFinding> fixed;
  std::vector<SavedFinding> remaining;
  std::vector<SavedFinding> added;
  /// Inputs or whole corpora that could not be run.
  std::vector<Undecided> undecided;
  std::uint64_t corpusInputs = 0;
  /// The builds that it has run in place of the captured code.
  std::vector<Path> code;
};

Result<Regression> checkRegression(const RegressionOptions &options);

} // namespace invivo
