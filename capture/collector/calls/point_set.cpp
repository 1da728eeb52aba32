#include "capture/collector/calls/point_set.h"

#include "capture/collector/code/function_names.h"
#include "capture/image/image.h"
#include "typesys/support/text.h"

namespace invivo {

std::vector<protocol::Arming> PointSet::addFile(const Manifest &manifest,
                                                std::size_t file) {
  std::vector<protocol::Arming> chosen;
  for (std::uint32_t i = 0; i < manifest.functions.size(); ++i) {
    const DefinedFunction &function = manifest.functions[i];
    functionNames.insert(function.linkageName);
    const bool isMain = function.linkageName == "main";
    const bool isNamed = !entriesFor(requests, function.linkageName).empty();
    if (!isNamed && (isMain || isStandardHeader(function.file) ||
                     (!requests.empty() && function.isLocal))) {
      if (canBePoint(function) && !isStandardHeader(function.file))
        chosen.push_back(
            {.function = i,
             .point = isMain ? protocol::mainPoint : protocol::startPoint});
      continue;
    }
    const PointId id = identify(function);
    const auto [index, isNew] =
        pointsById.try_emplace({id.linkageName, id.localFile}, points.size());
    if (isNew)
      points.push_back({{function, file}, isNamed});
    if (isNew && isNamed)
      named.push_back(index->second);
    if (!canBePoint(function))
      continue;
    Point &point = points[index->second];
    point.isCapturable = true;
    point.seesInlinedCalls |=
        function.check == DefinedFunction::Check::EveryCall;
    chosen.push_back({.function = i, .point = index->second});
  }
  return chosen;
}

std::string PointSet::explainMiss(const std::string &request,
                                  const std::string &host) const {
  const auto point = std::ranges::find_if(points, [&](const Point &candidate) {
    return namesFunction(request, candidate.function.linkageName);
  });
  if (point == points.end()) {
    const std::string suggestion = suggestNames(request, functionNames);
    return fmt::format(
        "'{}' loaded no function '{}' that was built with invivo-cc; {}", host,
        request,
        suggestion.empty() ? "check the name, and that its library was built "
                             "with invivo-cc and is the copy that is loaded"
                           : suggestion);
  }
  if (!point->isCapturable)
    return fmt::format(
        "'{}' cannot be a point: it is a static or inline function that is "
        "tiny or takes no pointer, or it has its own calling convention; "
        "choose a function that calls it",
        request);
  if (point->looks > 0)
    return fmt::format("none of {} of '{}' satisfied its 'when'{}; change "
                       "that, or the host's input",
                       counted(point->looks, "call"), request,
                       point->looks < mostLooks ? ""
                                                : ", and no more are tried");
  return fmt::format(
      "'{}' never reached '{}'{}; give it an input that leads there, or choose "
      "another point",
      host, request,
      point->seesInlinedCalls
          ? ""
          : ", unless inlined (such calls of a function this small are not "
            "seen)");
}

std::vector<std::string>
PointSet::explainMisses(const std::string &host) const {
  std::vector<std::string> warnings;
  std::size_t missedTargets = 0;
  for (const PointConfig &request : requests) {
    if (std::ranges::any_of(points, [&](const Point &point) {
          return point.snapshots > 0 &&
                 namesFunction(request.function, point.function.linkageName);
        }))
      continue;
    // AFLive's are meant for many hosts.
    if (request.afllive)
      ++missedTargets;
    else
      warnings.push_back(request.place() + explainMiss(request.function, host));
  }
  if (missedTargets > 0)
    warnings.push_back(fmt::format(
        "'{}' did not reach {} of the configuration's {}; other programs or "
        "inputs may",
        host, missedTargets, counted(requests.size(), "target")));
  return warnings;
}

std::vector<ImageWriter::Choice> PointSet::chooseSnapshots() const {
  std::vector<std::tuple<std::size_t, bool, bool, std::size_t>> ranked;
  for (const Point &point : points) {
    std::size_t round = 0;
    for (const std::size_t number : point.sample.bestSnapshots())
      ranked.emplace_back(round++, !point.isNamed, !point.hasOrigin, number);
  }
  std::ranges::sort(ranked);
  std::vector<ImageWriter::Choice> choices;
  choices.reserve(ranked.size());
  for (const auto &[round, isDiscovered, isMinor, number] : ranked)
    choices.push_back({number, round == 0 && !isDiscovered});
  return choices;
}

} // namespace invivo
