// Where to replay an input of synthesized drivers.
#pragma once

#include "tools/libinvivo/targets.h"

namespace invivo::synthesis {

/// On the plan's own snapshot for a finding of this image. Otherwise on each
/// that suits, with those of the same captured function first. Never empty.
Result<std::vector<Target>> targetsFor(const Image &image, const Plan &plan,
                                       bool isFinding);

} // namespace invivo::synthesis
