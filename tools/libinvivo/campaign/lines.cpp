#include "capture/collector/function_names.h"
#include "tools/libinvivo/campaign/omissions.h"
#include "tools/libinvivo/campaign/stages.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// The unchanged call of the first snapshot of the target's process, which sees
/// the most of the host's run.
Target firstOfProcess(const Target &target) {
  const Image &image = *target.image;
  const auto processOf = [](const Snapshot &snapshot) {
    return std::tie(snapshot.process.processId, snapshot.process.command);
  };
  const auto first = std::ranges::find(image.snapshots,
                                       processOf(target.snapshot()), processOf);
  const PointId id = identify(image.pointOf(*first));
  return {.image = &image,
          .plan = {.function = qualifiedName(id.linkageName),
                   .point = id,
                   .imageId = image.id,
                   .snapshot = static_cast<std::size_t>(
                       first - image.snapshots.begin()),
                   .limits = target.plan.limits}};
}

void addCapturedLines(State &state, const Lines &lines) {
  mergeLines(state.reached, lines);
  if (mergeLines(state.stored.captured, lines) > 0)
    for (auto &[name, stored] : state.stored.points)
      removeLines(stored.newLines, lines);
}

/// Runs the job's process from its start, if the image has that. Returns the
/// lines, and sets `hasExited` if it came to its end.
Result<Lines> runFromStart(Lane &lane, const Job &job, bool &hasExited) {
  const Image &image = *job.target.image;
  Lines lines;
  // New code is not bound to a start.
  for (std::size_t i = 0; i < image.starts.size() && image.patches.empty();
       ++i) {
    if (image.starts[i].process.processId !=
        job.target.snapshot().process.processId)
      continue;
    const PointId id = identify(image.pointOf(image.starts[i]));
    Request request =
        requestFor({.image = &image,
                    .plan = {.function = qualifiedName(id.linkageName),
                             .point = id,
                             .imageId = image.id,
                             .snapshot = image.snapshots.size() + i,
                             .limits = job.target.plan.limits}},
                   lane.state.scratch);
    request.task = Request::Task::MeasureLines;
    request.runsToExit = true;
    const Reply reply = INVIVO_TRY(lane.run(job.point, job.target, request));
    mergeLines(lines, reply.coverage.captured);
    hasExited = reply.hostStatus ==
                    image.surroundingsOf(job.target.snapshot()).hostStatus &&
                reply.refusedCalls.empty();
  }
  return lines;
}

/// Adds the lines of the host's own calls, and returns the reply.
Result<Reply> runMeasurement(Lane &lane, const FuzzedPoint &point,
                             const Target &target, Request request) {
  State &state = lane.state;
  request.task = Request::Task::MeasureLines;
  Reply reply = INVIVO_TRY(lane.run(point, target, request));
  if (reply.kind == Reply::Kind::Unsuitable && !state.isStopping())
    state.note(fmt::format("did not count the lines of a snapshot of '{}': {}",
                           request.plan.function, reply.message));
  mergeLines(state.stored.total, reply.coverage.total);
  state.stored.checksums.merge(reply.coverage.checksums);
  addCapturedLines(state, reply.coverage.captured);
  if (request.runsToExit)
    state.measuredProcesses[&target.snapshot()] = reply.hostStatus.has_value();
  return reply;
}

/// Divides the inputs by age. Returns the second at which each stage ends.
std::vector<double>
makeStages(std::vector<std::pair<double, std::string>> inputs,
           Request &request) {
  constexpr std::size_t mostStages = 12;
  std::ranges::sort(inputs);
  const std::size_t perStage = inputs.size() / mostStages + 1;
  std::vector<double> ends;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (i % perStage == 0) {
      request.inputFiles.emplace_back();
      ends.emplace_back();
    }
    request.inputFiles.back().push_back(inputs[i].second);
    ends.back() = inputs[i].first;
  }
  return ends;
}

void addMilestone(State &state, double seconds) {
  std::vector<Milestone> &history = state.stored.history;
  const std::uint64_t lines = countLines(state.reached);
  // Turns of several jobs overlap, and are counted as they end.
  if (history.empty() || history.back().lines != lines)
    history.push_back({std::max(state.earlierSeconds + seconds,
                                history.empty() ? 0 : history.back().seconds),
                       lines});
}

} // namespace

Result<std::uint64_t> measureLines(Lane &lane, Job &job,
                                   const DatedInputs &inputs) {
  State &state = lane.state;
  const FuzzedPoint &point = job.point;
  Request request = requestFor(job.target, state.scratch);
  std::vector<std::pair<double, std::string>> dated;
  double earliest = state.summary.seconds;
  for (const auto &[name, seconds] : inputs) {
    earliest = std::min(earliest, seconds);
    if (!job.measured.insert(name).second)
      continue;
    if (point.seeds.contains(name))
      request.seedFiles.push_back(point.corpus.path() / name);
    else
      dated.emplace_back(seconds, point.corpus.path() / name);
  }
  const std::vector<double> ends = makeStages(std::move(dated), request);
  Lines early;
  if (!std::exchange(job.isMeasured, true)) {
    const Target start = firstOfProcess(job.target);
    if (bool hasExited = false;
        state.startedProcesses.insert(&start.snapshot()).second) {
      early = INVIVO_TRY(runFromStart(lane, job, hasExited));
      if (hasExited)
        state.measuredProcesses[&start.snapshot()] = true;
    }
    if (start.plan.snapshot != job.target.plan.snapshot &&
        !state.measuredProcesses.contains(&start.snapshot())) {
      Request whole = requestFor(start, state.scratch);
      whole.runsToExit = true;
      INVIVO_TRY(runMeasurement(lane, point, start, whole));
    }
    // Where that run was cut short, this one may get further, at a cost.
    const auto [run, isFirst] =
        state.measuredProcesses.try_emplace(&start.snapshot());
    request.runsToExit =
        isFirst || (!run->second && state.jobs.size() <= fewSnapshots);
  } else if (request.seedFiles.empty() && request.inputFiles.empty()) {
    return 0;
  }
  Reply reply = INVIVO_TRY(runMeasurement(lane, point, job.target, request));
  // A start is no point, and so may draw the library's bounds otherwise.
  Lines hosts = early;
  removeLines(hosts, reply.coverage.total);
  removeLines(early, hosts);
  addCapturedLines(state, early);
  addMilestone(state, earliest);
  std::uint64_t gained = 0;
  for (std::size_t i = 0; i < reply.coverage.fuzzed.size(); ++i) {
    Lines &fuzzed = reply.coverage.fuzzed[i];
    removeLines(fuzzed, state.stored.captured);
    mergeLines(point.stored->newLines, fuzzed);
    gained += mergeLines(state.reached, fuzzed);
    addMilestone(state, ends.at(i));
  }
  return gained;
}

Result<> findBranches(Lane &lane) {
  State &state = lane.state;
  std::vector<worker::Branch> branches;
  std::set<const SourceFile *> seen;
  bool isAny = false;
  for (const Job &job : state.jobs) {
    // One worker for each program that has library code which no other has.
    const Image &image = *job.target.image;
    bool hasMore = !isAny;
    for (const LoadedFile &file : job.target.snapshot().files)
      if (const SourceFile &source = image.sourceFiles[file.source];
          job.isMeasured && seen.insert(&source).second)
        hasMore |= state.stored.total.contains(source.path);
    if (!job.isMeasured || !hasMore)
      continue;
    isAny = true;
    Request request = requestFor(job.target, state.scratch);
    request.task = Request::Task::FindBranches;
    request.reached = request.gained = state.reached;
    removeLines(request.gained, state.stored.captured);
    request.entrances = possibleOmissions(state);
    for (const FuzzedPoint &point : state.points)
      if (point.executions > 0)
        request.fuzzedFunctions.insert(point.plan().point.linkageName);
    const Reply reply = INVIVO_TRY(lane.run(job.point, job.target, request));
    branches.insert(branches.end(), reply.branches.begin(),
                    reply.branches.end());
    state.hinterlands.insert(reply.hinterlands.begin(),
                             reply.hinterlands.end());
  }
  if (isAny) {
    worker::keepLargest(branches);
    state.stored.branches = std::move(branches);
    state.hasUnsavedTurns = true;
  }
  return {};
}

} // namespace invivo::campaign
