// What a campaign has not fuzzed.
#include "tools/engine/jobs/campaign/stages.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/code/library_scope.h"
#include "capture/collector/code/no_points.h"

namespace invivo::campaign {
namespace {

/// Fewer executions than these hardly get beyond the seeds.
constexpr std::uint64_t handful = 100;

/// Splits an obstacle's text at its last "; ". `remedy` is for one that
/// suggests none.
Omission omissionFor(const std::string &function, const std::string &obstacle,
                     const char *remedy) {
  const std::size_t gap = obstacle.rfind("; ");
  return {function, obstacle.substr(0, gap),
          gap == std::string::npos ? remedy : obstacle.substr(gap + 2)};
}

std::optional<Omission> omissionOf(const State &state,
                                   const FuzzedPoint &point) {
  if (point.synthesis || point.executions >= handful ||
      !hasShareOf(state, point) ||
      std::ranges::all_of(point.targets, &Target::isVoid))
    return std::nullopt;
  const std::string &function = point.plan().function;
  const auto entryOf = [&](std::size_t job) {
    return state.schedule.entries[job];
  };
  if (std::ranges::none_of(point.jobs, &Schedule::Entry::isUsable, entryOf) &&
      !point.obstacle.empty())
    return omissionFor(function, point.obstacle,
                       "choose a function that calls it, or that it calls");
  if (point.executions > 0)
    return Omission{
        function, "it got only " + counted(point.executions, "execution"),
        "fuzz for longer; if each is slow, end it sooner with --until "
        "return, or capture a smaller input"};
  // It may come to nothing, and then an entrance stands for it.
  if (point.isTentative && point.readiness != Readiness::Yes &&
      point.merits.origin.empty())
    return std::nullopt;
  // An earlier campaign on this folder has fuzzed it.
  if (std::ranges::any_of(point.jobs, &Schedule::Entry::slices, entryOf))
    return std::nullopt;
  return Omission{function, "the campaign ended before its turn",
                  "run again, or choose it with --point"};
}

/// Whether a trial has found the data that comes by it.
bool isFuzzedThrough(const State &state, const Entrance &entrance) {
  return std::ranges::any_of(state.points, [&](const FuzzedPoint &point) {
    return point.plan().point.linkageName == entrance.linkageName &&
           std::ranges::any_of(point.targets, [&](const Target &target) {
             return target.obstacle.empty() && !target.plan.layout.empty() &&
                    (point.isTentative ||
                     target.plan.layout.front().isObserved);
           });
  });
}

/// The points that the user named, for the campaign or for its capture.
std::vector<std::string> requestsOf(const State &state) {
  const JobOptions &options = state.options;
  std::vector<std::string> names = options.points;
  if (options.capture)
    std::ranges::copy(options.capture->points, std::back_inserter(names));
  return names;
}

bool isCaptured(const State &state, const std::string &request) {
  return std::ranges::any_of(state.images, [&](const Image &image) {
    return std::ranges::any_of(image.snapshots, [&](const Snapshot &snapshot) {
      return (!image.isStart(snapshot) || image.isAtMain(snapshot)) &&
             namesFunction(request, image.pointOf(snapshot).linkageName);
    });
  });
}

} // namespace

std::set<std::string> possibleOmissions(const State &state) {
  std::set<std::string> names;
  for (const Image &image : state.images)
    for (const Entrance &entrance : image.project.entrances)
      names.insert(entrance.linkageName);
  for (const Point &point : state.unfit)
    names.insert(point.plan().point.linkageName);
  for (const FuzzedPoint &point : state.points)
    if (point.executions < handful)
      names.insert(point.plan().point.linkageName);
  return names;
}

std::vector<Omission> findOmissions(const State &state) {
  std::map<std::string, Omission> byName;
  for (const FuzzedPoint &point : state.points)
    if (auto omission = omissionOf(state, point))
      byName.emplace(point.plan().isOfInputs() ? point.plan().function
                                               : point.plan().point.linkageName,
                     std::move(*omission));
  for (const Point &point : state.unfit)
    byName.emplace(
        point.plan().point.linkageName,
        omissionFor(point.plan().function, point.targets.front().obstacle,
                    "say what to fuzz with --constraint or --config"));
  for (const std::string &request : requestsOf(state))
    if (!isCaptured(state, request))
      byName.emplace(request,
                     Omission{request, "the host never reached it",
                              "give the host an input that leads there"});
  for (const Image &image : state.images) {
    // The capture has already left out what it was told to.
    const HostCode host = image.laterExclusions.empty()
                              ? HostCode(image.project)
                              : hostCodeOf(image);
    for (const Entrance &entrance : image.project.entrances) {
      const auto found = state.codeBehind.find(entrance.linkageName);
      const CodeBehind behind =
          found == state.codeBehind.end() ? CodeBehind() : found->second;
      if (!behind.hasGained && !isFuzzedThrough(state, entrance) &&
          (entrance.isCertain || behind.unreachedLines > 0) &&
          !host.excludes(entrance.file, entrance.linkageName))
        byName.emplace(entrance.linkageName,
                       Omission{qualifiedName(entrance.linkageName),
                                entrance.reason, entrance.remedy});
    }
  }
  std::vector<Omission> omissions;
  for (auto &[name, omission] : byName) {
    if (state.codeBehind.contains(name))
      omission.lines = state.codeBehind.at(name).unreachedLines;
    omissions.push_back(std::move(omission));
  }
  Omission::sort(omissions);
  return omissions;
}

Result<> checkNamedPoints(const State &state) {
  std::vector<std::string> requests = requestsOf(state);
  // A configuration may serve several hosts, which reach some of its points
  // each.
  for (const PointConfig &entry : state.options.pointConfigs)
    if (state.options.points.empty() && !entry.afllive &&
        isCaptured(state, entry.function))
      requests.push_back(entry.function);
  const std::vector<Omission> omissions = findOmissions(state);
  for (const std::string &request : requests) {
    const auto isIt = [&](const Point &point) {
      return namesFunction(request, point.plan().point.linkageName);
    };
    if (std::ranges::any_of(state.points, [&](const FuzzedPoint &point) {
          return isIt(point) && point.executions > 0;
        }))
      continue;
    const auto unfit = std::ranges::find_if(state.unfit, isIt);
    const auto point = std::ranges::find_if(state.points, isIt);
    const auto omission =
        std::ranges::find(omissions,
                          point != state.points.end()  ? point->plan().function
                          : unfit != state.unfit.end() ? unfit->plan().function
                                                       : request,
                          &Omission::function);
    if (omission != omissions.end())
      return fail("'{}' got no executions: {}; {}\nthe other points have no "
                  "finding; '{}' has their results",
                  request, omission->reason, omission->remedy,
                  (state.options.output / "report.html").string());
  }
  return {};
}

void explainLackOfExecutions(State &state) {
  if (!state.summary.notes.empty() || state.options.isCancelled())
    return;
  std::vector<Entrance> entrances;
  for (const Image &image : state.images)
    std::ranges::copy(image.project.entrances, std::back_inserter(entrances));
  state.note(explainLackOfPoints(state.images.front().info.command.front(),
                                 entrances));
  if (state.output)
    summarizeLackOfPoints(*state.output, entrances);
}

void summarizeLackOfPoints(const OutputFolder &output,
                           const std::vector<Entrance> &entrances) {
  Summary summary;
  for (const Entrance &entrance : entrances)
    summary.notFuzzed.push_back({qualifiedName(entrance.linkageName),
                                 entrance.reason, entrance.remedy});
  // A failure to write is ignored, as the user should see the capture's own
  // error.
  if (std::error_code ignored;
      !exists(output.path() / "summary.json", ignored) &&
      is_empty(output.path() / "findings", ignored))
    std::ignore = output.saveSummary(summary);
}

} // namespace invivo::campaign
