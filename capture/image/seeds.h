// The arguments of calls that were not kept as snapshots.
#pragma once

#include "typesys/types/point_id.h"

#include <vector>

namespace invivo {

struct SeedArgument {
  /// As a constraint spells it.
  std::string name;
  /// As Field::hasContent and Field::isExternal.
  bool hasContent = true;
  bool isExternal = false;
  /// As in an input.
  std::string bytes;
};

using Seed = std::vector<SeedArgument>;

struct PointSeeds {
  PointId point;
  std::vector<Seed> seeds;
};

} // namespace invivo
