// Writes a program for each point that behaves as a libFuzzer target, and needs
// nothing else on the machine that runs it.
#pragma once

#include "tools/libinvivo/campaign.h"
#include "tools/libinvivo/new_code.h"

namespace invivo {

struct ExportedTarget {
  std::string function;
  Path program;
  std::uint64_t seeds = 0;
  /// The names of the variables whose values it holds.
  std::vector<std::string> environment;
};

/// Into the options' output folder, with the plans that a campaign would start
/// from. An error if there is no target.
Result<std::vector<ExportedTarget>>
exportTargets(const CampaignOptions &options, const Notify &onNote,
              const std::function<bool()> &isCancelled);

} // namespace invivo
