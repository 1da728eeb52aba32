// From the rules for one point to the layout of each of its targets.
#pragma once

#include "tools/libinvivo/targets.h"

namespace invivo {

/// Sets aside the calls that `given` does not want, and fills in `inferred`.
Result<> inferFromCalls(Point &point);

/// For the targets that have no obstacle yet. An error is a mistake in `given`.
Result<> planTargets(Point &point);

} // namespace invivo
