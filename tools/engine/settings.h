// From the API's options to the work's own, with their files read and their
// numbers checked.
#pragma once

#include "capture/collector/collector.h"
#include "tools/libinvivo/campaign.h"
#include "tools/libinvivo/regression.h"

#include <invivo/options.h>

namespace invivo::engine {

std::vector<Path> pathsOf(const std::vector<std::string> &names);

/// Without the host's streams. `accepted` gets those of its configuration.
Result<CaptureOptions>
settle(const api::Excluding<api::CaptureOptions> &options,
       Acceptances &accepted);
/// Without its capture.
Result<CampaignOptions>
settle(const api::Excluding<api::CampaignOptions> &options);
Result<CampaignOptions>
settle(const api::Excluding<api::ExportOptions> &options);
/// Without its data.
Result<ReplayOptions> settle(const api::Excluding<api::ReplayOptions> &options);
Result<RegressionOptions>
settle(const api::Excluding<api::CheckOptions> &options);

} // namespace invivo::engine
