// Fuzzes the snapshots of an image, one after the other. Named points get equal
// shares of the budget, and discovered ones shares by their rank.
#pragma once

#include "tools/libinvivo/summary.h"
#include "tools/libinvivo/until.h"

#include <functional>

namespace invivo {

struct Progress {
  enum class Phase : std::uint8_t { Compiling, Fuzzing, MeasuringLines };
  Phase phase = Phase::Compiling;
  std::string point;
  std::uint64_t compiledFiles = 0;
  std::uint64_t totalFiles = 0;
  /// Of the whole campaign.
  std::uint64_t executions = 0;
  double seconds = 0;
  std::size_t findings = 0;
  /// Of this point.
  std::uint64_t edges = 0;
};

struct CampaignOptions {
  Path image;
  Path output;
  std::vector<std::string> points;
  /// With neither, the campaign runs until it is cancelled.
  std::optional<double> seconds;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seed;
  /// Only read.
  std::vector<std::string> corpusFolders;
  Path dictionary;
  std::optional<std::uint64_t> maxLength;
  std::vector<std::string> constraints;
  Config config;
  Limits limits;
  UntilOptions until;
};

/// All are required, and called on the campaign's thread.
struct CampaignObserver {
  std::function<void(const Progress &)> onProgress;
  std::function<void(const SavedFinding &)> onFinding;
  std::function<void(const std::string &)> onNote;
  std::function<bool()> isCancelled;
};

/// Refuses what runCampaign would, as far as that needs no image.
Result<> checkCampaign(const CampaignOptions &options);

/// An error if nothing was executed or found.
Result<Summary> runCampaign(const CampaignOptions &options,
                            const CampaignObserver &observer);

} // namespace invivo
