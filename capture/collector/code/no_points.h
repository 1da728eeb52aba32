// What to tell the user where discovery has found nothing to fuzz.
#pragma once

#include "typesys/types/entrance.h"

#include <vector>

namespace invivo {

/// With a line for each of the first few entrances.
std::string explainLackOfPoints(const std::string &host,
                                std::vector<Entrance> entrances);

} // namespace invivo
