#include "tools/libinvivo/targets.h"

#include "capture/collector/function_names.h"
#include "capture/image/compression.h"
#include "capture/image/snapshot_call.h"
#include "typesys/constraints.h"
#include "typesys/inference.h"
#include "typesys/support/text.h"

#include <deque>

namespace invivo {
namespace {

/// Two static functions of one name in files of one name can still differ.
bool haveSameParameters(const Signature &first, const Signature &second) {
  return std::ranges::equal(first.parameters, second.parameters, {},
                            &Parameter::typeName, &Parameter::typeName);
}

void readSignatures(const Image &image, PointTargets &targets) {
  std::map<const SourceFile *, Result<Signature>> bySource;
  for (Target &target : targets) {
    const SourceFile &source =
        image.pointSource(image.snapshots[target.plan.snapshot]);
    const auto [entry, isNew] = bySource.try_emplace(&source);
    Result<Signature> &signature = entry->second;
    if (isNew)
      signature =
          decompress(source.bitcode).and_then([&](const std::string &bitcode) {
            return readSignature(bitcode, target.plan.point.linkageName);
          });
    if (signature)
      target.signature = *signature;
    else
      target.obstacle = signature.error().message;
    if (signature &&
        !haveSameParameters(target.signature, targets.front().signature))
      target.obstacle = "it is another function of the same name, with other "
                        "parameters; capture it in a run of its own";
  }
}

/// For each point, what the constraints say of it.
Result<std::vector<Layout>>
applyConstraints(const std::vector<PointTargets> &points,
                 const std::vector<std::string> &constraints) {
  std::vector<Layout> layouts(points.size());
  for (const std::string &text : constraints) {
    const Constraint constraint = INVIVO_TRY(parseConstraint(text));
    std::vector<std::string> known;
    std::optional<Error> mistake;
    bool isUsed = false;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Signature &signature = points[i].front().signature;
      for (const Parameter &parameter : signature.parameters)
        known.push_back(parameter.name);
      const auto field = fieldFor(constraint, signature);
      if (!field)
        mistake = field.error();
      const std::optional<Field> added = field.value_or(std::nullopt);
      if (!added)
        continue;
      isUsed = true;
      const auto earlier =
          std::ranges::find(layouts[i], added->name, &Field::name);
      if (earlier == layouts[i].end())
        layouts[i].push_back(*added);
      else if (earlier->kind != added->kind)
        return fail("two constraints say different things of '{}'; drop one",
                    added->name);
    }
    if (!isUsed && mistake)
      return tl::unexpected(*mistake);
    if (!isUsed)
      return fail("'{}' names no argument of a point; choose from: {}", text,
                  joined(known));
  }
  return layouts;
}

std::string explainMisfit(const Layout &layout) {
  const std::string constraints = joined(describeConstraints(layout));
  if (std::ranges::all_of(layout, &Field::isInMemory))
    return fmt::format("this call breaks what the others show ({})",
                       constraints);
  return fmt::format("the image holds nothing to read for {}; check with "
                     "'invivo inspect' that the argument is a path or an open "
                     "stream, and that the host reads it, within --file-limit",
                     constraints);
}

void planTargets(const Image &image, const Layout &chosen,
                 PointTargets &targets) {
  std::deque<SnapshotCall> calls;
  std::vector<const CapturedCall *> usable;
  for (const Target &target : targets) {
    calls.emplace_back(image, image.snapshots[target.plan.snapshot]);
    if (target.obstacle.empty())
      usable.push_back(&calls.back());
  }
  const Layout layout =
      !chosen.empty() ? chosen : inferLayout(targets.front().signature, usable);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    Target &target = targets[i];
    if (!target.obstacle.empty())
      continue;
    auto fitted = fitLayout(layout, target.signature, calls[i]);
    if (layout.empty()) {
      target.obstacle =
          "no argument is clearly a byte buffer with its length "
          "or a C string, nor a file or stream that it reads; name one with "
          "--constraint, or choose a function that takes one";
    } else if (!fitted) {
      target.obstacle = explainMisfit(layout);
    } else if (encodeInput(fitted->captured).size() > worker::maxInputSize) {
      target.obstacle =
          fmt::format("its arguments are larger than the limit of "
                      "{} MB; capture a smaller call",
                      worker::maxInputSize / megabyte);
    } else {
      target.plan.layout = std::move(fitted->layout);
      target.captured = std::move(fitted->captured);
    }
  }
}

Result<> checkNames(const Image &image, const std::vector<std::string> &names) {
  std::set<std::string> present;
  for (const Snapshot &snapshot : image.snapshots)
    present.insert(image.pointOf(snapshot).linkageName);
  for (const std::string &name : names)
    if (std::ranges::none_of(present, [&](const std::string &linkageName) {
          return namesFunction(name, linkageName);
        })) {
      const std::string suggestion = suggestNames(name, present);
      return fail("'{}' holds no point '{}'; {}", image.path.string(), name,
                  suggestion.empty()
                      ? "'invivo inspect' lists those that it holds"
                      : suggestion);
    }
  return {};
}

} // namespace

Result<std::vector<PointTargets>>
findTargets(const Image &image, const std::vector<std::string> &names,
            const Limits &limits, const std::vector<std::string> &constraints) {
  INVIVO_TRY(checkNames(image, names));
  std::vector<PointTargets> points;
  for (std::size_t i = 0; i < image.snapshots.size(); ++i) {
    const PointId id = identify(image.pointOf(image.snapshots[i]));
    if (!names.empty() && std::ranges::none_of(names, [&](const auto &name) {
          return namesFunction(name, id.linkageName);
        }))
      continue;
    auto point = std::ranges::find(points, id, [](const PointTargets &targets) {
      return targets.front().plan.point;
    });
    if (point == points.end())
      point = points.emplace(point);
    point->push_back({.plan = {.function = qualifiedName(id.linkageName),
                               .point = id,
                               .imageId = image.id,
                               .snapshot = i,
                               .limits = limits}});
  }
  for (PointTargets &targets : points)
    readSignatures(image, targets);
  const auto chosen = INVIVO_TRY(applyConstraints(points, constraints));
  for (std::size_t i = 0; i < points.size(); ++i)
    planTargets(image, chosen[i], points[i]);
  return points;
}

worker::Request requestFor(const Image &image, const Target &target,
                           const Path &scratchFolder) {
  return {.image = image.path,
          .plan = target.plan,
          .captured = target.captured,
          .scratchFolder = scratchFolder};
}

} // namespace invivo
