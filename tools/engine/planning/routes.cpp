#include "tools/engine/planning/routes.h"

#include "tools/engine/planning/candidates.h"
#include "typesys/constraints/resolution.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

/// A stored layout with the signature's formats, if its arguments still have
/// their names and places.
std::optional<Layout> adopt(Layout layout, const Signature &signature) {
  const auto refresh = [&](const std::string &name, Place &place) {
    const auto operand =
        parseArgumentName(name).and_then([&](const Constraint &parsed) {
          return resolve(parsed.left.reference, signature);
        });
    if (!operand || !place.isSameSpot(pointerOf(*operand).place))
      return false;
    place = pointerOf(*operand).place;
    return true;
  };
  for (Field &field : layout) {
    if (field.isObserved)
      continue;
    if (field.kind != Field::Kind::StandardInput &&
        !refresh(field.name, field.place))
      return std::nullopt;
    for (Tie &tie : field.ties)
      if (!tie.name.empty() && !refresh(tie.name, tie.place))
        return std::nullopt;
  }
  return layout;
}

/// The stored layout with the target's bytes, if it has all of those fields.
std::optional<CapturedFields> fitTo(const Target &target,
                                    const Layout &stored) {
  CapturedFields fields;
  for (const Field &given : stored) {
    const auto field = given.isObserved ? matchCandidate(given, target) : given;
    const auto bytes = field ? capturedBytesOf(*field, target) : std::nullopt;
    if (!field || !bytes)
      return std::nullopt;
    fields.add(*field, *bytes);
  }
  return fields;
}

/// Whether stored inputs can be re-encoded for this snapshot's own bounds. They
/// cannot if the user gave the constraints, or if one plan fuzzes a path and
/// the other its file.
bool carriesOver(const Layout &stored, const Layout &inferred) {
  return std::ranges::all_of(stored, [&](const Field &field) {
    const auto other = std::ranges::find(inferred, field.name, &Field::name);
    return !field.isGiven && other != inferred.end() &&
           field.elementSize == other->elementSize &&
           (field.kind == other->kind ||
            (field.isInMemory() && other->isInMemory()));
  });
}

Result<const Point *> choosePoint(const Image &image,
                                  const std::vector<Point> &points,
                                  const InputOrigin &origin) {
  const std::optional<Plan> &plan = origin.plan;
  std::vector<std::string> names;
  for (const Point &point : points) {
    const Plan &candidate = point.plan();
    // With rules of the user's, main was fuzzed as a function.
    if (plan && (candidate.point == plan->point ||
                 (candidate.isOfInputs() && plan->point == PointId{"main"})))
      return &point;
    names.push_back(candidate.point.linkageName);
  }
  const auto isSure = [](const Point &point) {
    return !point.isOnlyCaller && !point.isTentative;
  };
  if (const auto sure = std::ranges::find_if(points, isSure);
      (points.size() == 1 || std::ranges::count_if(points, isSure) == 1) &&
      (!plan || origin.hasPoint))
    return sure == points.end() ? &points.front() : &*sure;
  return fail(
      "{}; choose one of {} with --point",
      plan ? fmt::format("'{}' is an input of '{}', which '{}' does not hold",
                         origin.path, plan->function, image.path.string())
           : fmt::format("'{}' has no plan beside it to say which point it is "
                         "for",
                         origin.path),
      joined(names));
}

void takeSettings(const Plan &stored, Plan &plan) {
  if (plan.isOfInputs() && stored.point == PointId{"main"}) {
    plan.point = stored.point;
    plan.function = stored.function;
  }
  plan.limits = stored.limits;
  plan.until = stored.until;
  plan.isInner = stored.isInner;
  plan.checksUndefined |= stored.checksUndefined;
  plan.isUnoptimised = stored.isUnoptimised;
  plan.soughtFinding = stored.soughtFinding;
  plan.failingAllocation = stored.failingAllocation;
}

Result<std::vector<Route>> routesForPoint(const Image &image,
                                          const Point &point,
                                          const InputOrigin &origin,
                                          const Options &options,
                                          const Path &scratch) {
  const std::optional<Plan> &plan = origin.plan;
  const std::vector<Target> &targets = point.targets;
  const auto stored =
      plan ? adopt(plan->layout, point.signature) : std::nullopt;
  std::vector<Route> routes;
  for (const Target &target : targets) {
    Route route{setupFor(target, options, scratch)};
    worker::Setup &setup = route.setup;
    route.hasSiblings = targets.size() > 1;
    const auto captured = stored ? fitTo(target, *stored) : std::nullopt;
    const bool isOwn =
        plan && origin.isOfOneSnapshot && plan->imageId == image.id;
    if (isOwn && (plan->snapshot != target.plan.snapshot || !captured))
      continue;
    if (stored && captured &&
        (isOwn || !carriesOver(*stored, target.plan.layout))) {
      setup.plan.layout = captured->layout;
      setup.captured = captured->captured;
    } else if (!target.obstacle.empty() ||
               (plan && target.plan.layout.empty())) {
      continue;
    } else if (target.plan.layout.empty()) {
      // With no trial to go by, it is the likeliest.
      setup.plan.layout = {target.candidates.layout.front()};
      setup.captured = {target.candidates.captured.front()};
    } else if (plan) {
      route.storedLayout = plan->layout;
    }
    if (plan)
      takeSettings(*plan, setup.plan);
    routes.push_back(std::move(route));
  }
  if (routes.empty())
    return fail("cannot replay '{}' on '{}': {}", origin.path,
                targets.front().plan.function,
                targets.front().obstacle.empty()
                    ? "its plan does not fit the image; copy the input "
                      "elsewhere to run it without one"
                    : targets.front().obstacle);
  return routes;
}

} // namespace

std::string Route::encode(const std::string &input) const {
  return storedLayout ? reencodeInput(input, *storedLayout, setup.plan.layout,
                                      setup.captured)
                      : input;
}

Result<std::vector<Route>> findRoutes(const Image &image,
                                      const std::vector<Point> &points,
                                      const InputOrigin &origin,
                                      const Options &options,
                                      const Path &scratch) {
  if (!origin.plan || !origin.plan->drivers)
    return routesForPoint(image,
                          *INVIVO_TRY(choosePoint(image, points, origin)),
                          origin, options, scratch);
  const auto targets =
      synthesis::targetsFor(image, *origin.plan, origin.isOfOneSnapshot);
  if (!targets)
    return fail("cannot replay '{}' from '{}': {}; synthesize its calls again",
                origin.path, image.path.string(), targets.error().message);
  std::vector<Route> routes;
  for (const Target &target : *targets)
    routes.push_back({setupFor(target, options, scratch)});
  return routes;
}

} // namespace invivo
