// Which snapshots to synthesize calls on, and which drivers to try there.
#pragma once

#include "tools/engine/planning/catalog.h"

namespace invivo::synthesis {

struct Basis {
  Catalog *catalog = nullptr;
  std::size_t snapshot = 0;

  const Snapshot &state() const { return catalog->image.snapshots[snapshot]; }
  bool isStart() const { return catalog->image.isStart(state()); }
};

/// The image's calls, and then those starts of its programs that can be fuzzed.
std::vector<Basis> basesIn(Catalog &catalog);

/// The few whose captured calls have the most objects for the named functions,
/// or with `forAll`, for the public ones. Each is in a process that has some.
std::vector<Basis> chooseBases(const std::vector<Basis> &candidates,
                               const Catalog::Namer &isNamed, bool forAll);

/// The first `most` of the targets and of the drivers that can make or change
/// their objects.
Drivers withHelpers(Drivers drivers, std::size_t most);

/// The drivers of a stored plan. For another snapshot they are made again, and
/// keep what their trial found. An error names a function that no longer fits.
Result<std::shared_ptr<const Drivers>> driversFor(const Plan &plan,
                                                  const Basis &basis);

} // namespace invivo::synthesis
