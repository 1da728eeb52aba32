// Fuzzes the snapshots of some images in turns: a short one for each at first,
// and then mostly for those that reach new lines.
#pragma once

#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/until.h"
#include "tools/libinvivo/waypoints/diff_file.h"

#include <invivo/results.h>

#include <functional>

namespace invivo {

using api::Progress;

struct CampaignOptions {
  std::vector<Path> images;
  /// Newer builds, whose code runs in place of the images'.
  std::vector<Path> code;
  Path output;
  std::vector<std::string> points;
  /// Naming a point says that it may be called with any data.
  bool vouchesForPoints = true;
  /// Of a capture that has just made the image: the points that were named for
  /// it, and a sentence for each process that failed.
  std::vector<std::string> capturedNames;
  std::vector<std::string> hostFailures;
  /// Functions to make drivers for, or "auto". Without that and `points`,
  /// nothing else is fuzzed.
  std::vector<std::string> synthesized;
  /// With neither, the campaign runs until it is cancelled.
  std::optional<double> seconds;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seed;
  /// Workers at once. Each gets `seconds`, and they share `runs`.
  unsigned jobs = 1;
  /// Only read.
  std::vector<std::string> corpusFolders;
  Path dictionary;
  std::optional<std::uint64_t> maxLength;
  std::vector<std::string> constraints;
  Config config;
  Exclusions excluded;
  Limits limits;
  UntilOptions until;
  Acceptances accepted;
  bool findsLeaks = true;
  bool failsAllocations = false;
  bool checksUndefined = false;
  /// Names of domains, or paths of users' hooks.
  std::vector<std::string> waypoints;
  std::optional<Diff> diff;
  /// For the reports. Empty to have it guessed.
  Path sourceRoot;
  Shard shard;
  /// Empty for none.
  Path exchange;
};

/// All are required, and called on any thread, but never two at once.
struct CampaignObserver {
  std::function<void(const Progress &)> onProgress;
  std::function<void(const SavedFinding &)> onFinding;
  std::function<void(const std::string &)> onNote;
  std::function<bool()> isCancelled;
};

/// Refuses what runCampaign would, as far as that needs no image.
Result<> checkCampaign(const CampaignOptions &options);

/// An error if nothing was executed or found, or a named point was not executed
/// and nothing found. `output` is for a caller that has
/// already opened that folder.
Result<Summary> runCampaign(const CampaignOptions &options,
                            const CampaignObserver &observer,
                            const OutputFolder *output = nullptr);

} // namespace invivo
