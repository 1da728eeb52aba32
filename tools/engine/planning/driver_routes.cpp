#include "tools/engine/planning/routes.h"

#include "tools/engine/planning/driver_choice.h"

namespace invivo::synthesis {

Result<std::vector<Target>> targetsFor(const Image &image, const Plan &plan,
                                       bool isFinding) {
  const bool isOwn = plan.imageId == image.id;
  if (isOwn && plan.snapshot >= image.snapshots.size())
    return fail("its plan names a snapshot that the image lacks");
  if (isOwn && isFinding && !image.patches.contains(plan.snapshot))
    return std::vector<Target>{{&image, plan}};

  Catalog catalog(image);
  const std::vector<Basis> all = basesIn(catalog);
  std::vector<std::size_t> snapshots;
  if (isOwn)
    snapshots.push_back(plan.snapshot);
  for (const Basis &basis : all)
    if (identify(image.pointOf(basis.state())) == plan.drivers->captured)
      snapshots.push_back(basis.snapshot);
  const auto isCalled = [&](const DefinedFunction &function) {
    return std::ranges::count(plan.drivers->all, identify(function),
                              &Driver::id) > 0;
  };
  for (const Basis &basis : chooseBases(all, isCalled, false))
    snapshots.push_back(basis.snapshot);

  if (isOwn && isFinding)
    snapshots.resize(1);

  std::vector<Target> targets;
  Error problem{"it has none of the functions that the input calls"};
  std::set<std::size_t> seen;
  for (const std::size_t snapshot : snapshots) {
    if (!seen.insert(snapshot).second)
      continue;
    const auto drivers = driversFor(plan, {&catalog, snapshot});
    if (!drivers) {
      problem = drivers.error();
      continue;
    }
    Plan &own = targets.emplace_back(Target{&image, plan}).plan;
    own.imageId = image.id;
    own.snapshot = snapshot;
    own.drivers = *drivers;
  }
  if (targets.empty())
    return tl::unexpected(problem);
  return targets;
}

} // namespace invivo::synthesis
