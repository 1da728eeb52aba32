// What would open the code that a campaign has not reached.
#pragma once

#include "tools/engine/planning/catalog.h"
#include "tools/model/summary.h"

namespace invivo {

/// For Branch::remedy. It is empty unless the catalog has the branch's
/// function.
std::string findRemedy(synthesis::Catalog &catalog, const Branch &branch,
                       const std::vector<DroppedDriver> &dropped);

} // namespace invivo
