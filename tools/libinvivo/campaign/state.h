// What the stages of a campaign share.
#pragma once

#include "tools/libinvivo/campaign.h"
#include "tools/libinvivo/output_folder.h"

namespace invivo::campaign {

/// A snapshot that takes turns.
struct Job {
  Target target;
  /// Index in Summary::points.
  std::size_t point = 0;
  std::vector<std::string> corpusFolders;
  std::uint64_t maxLength = 0;
  bool isUsable = true;
  /// Its share of the budget, against the others'.
  double weight = 1;
  double shortShare = 0;
};

struct State {
  const CampaignOptions &options;
  const CampaignObserver &observer;
  const Image &image;
  const Path &scratch;
  OutputFolder output;
  /// The path of the user's dictionary, rewritten for libFuzzer; or empty.
  std::string dictionary;
  std::vector<Job> jobs;
  /// The IDs that workers need not report again.
  std::set<std::string> knownFindings;
  Summary summary;
  double savedAtSeconds = 0;

  /// Each text only once.
  void note(const std::string &text);
  void noteSkipped(const Plan &plan, const std::string &reason);
  void showProgress(Progress::Phase phase, const Plan &plan,
                    const worker::Status &status, std::uint64_t edges) const;
  Result<> saveSummary();
  tl::unexpected<Error> nothingExecuted() const;
};

} // namespace invivo::campaign
