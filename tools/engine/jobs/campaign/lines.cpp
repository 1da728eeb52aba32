#include "capture/collector/code/function_names.h"
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/planning/blockers.h"

#include <gsl/util>

namespace invivo::campaign {
namespace {

using worker::MeasureLinesTask;

constexpr std::size_t picksWorthAWorker = 128;

/// A target for the unchanged call of a snapshot or a process's start, with the
/// limits of `like`.
Target unchangedCall(const Target &like, const Snapshot &snapshot,
                     std::size_t index) {
  const PointId id = identify(like.image->pointOf(snapshot));
  return {like.image,
          {.function = qualifiedName(id.linkageName),
           .point = id,
           .imageId = like.image->id,
           .snapshot = index,
           .limits = like.plan.limits}};
}

/// The unchanged call of the first snapshot of the target's process, which sees
/// the most of the host's run.
Target firstOfProcess(const Target &target) {
  const Image &image = *target.image;
  const auto processOf = [](const Snapshot &snapshot) {
    return std::tie(snapshot.process.processId, snapshot.process.command);
  };
  const auto first = std::ranges::find(image.snapshots,
                                       processOf(target.snapshot()), processOf);
  const std::size_t index = image.isStart(*first)
                                ? target.plan.snapshot
                                : first - image.snapshots.begin();
  return unchangedCall(target, image.snapshots[index], index);
}

void addCapturedLines(State &state, const Lines &lines) {
  mergeLines(state.reached, lines);
  if (mergeLines(state.stored.captured, lines) > 0)
    for (auto &[name, stored] : state.stored.points)
      removeLines(stored.newLines, lines);
}

/// Runs the job's process from its start, if the image has that. Returns the
/// lines, and sets `hasExited` if it came to its end.
Result<Lines> runFromStart(Runner &runner, const Job &job, bool &hasExited) {
  const Image &image = *job.target.image;
  Lines lines;
  // --code is not applied to every start, so one could run the old code.
  for (std::size_t i = image.calls().size();
       i < image.snapshots.size() && image.patches.empty(); ++i) {
    if (image.snapshots[i].process.processId !=
        job.target.snapshot().process.processId)
      continue;
    const auto reply = INVIVO_TRY(ask(
        runner.on(job.point, job.target),
        runner.state.setupFor(unchangedCall(job.target, image.snapshots[i], i)),
        MeasureLinesTask{.runsToExit = true}));
    mergeLines(lines, reply.coverage.captured);
    hasExited = reply.hostStatus ==
                    image.surroundingsOf(job.target.snapshot()).hostStatus &&
                !reply.hasRefusedCalls;
  }
  return lines;
}

struct Inspected {
  std::vector<Finding> findings;
  std::vector<sandbox::SparedBytes> spared;
};

/// Adds the lines of the host's own calls, and returns all that were counted.
Result<LineCoverage> runMeasurement(Runner &runner, const FuzzedPoint &point,
                                    const Target &target,
                                    const MeasureLinesTask &task,
                                    Inspected *inspected = nullptr) {
  State &state = runner.state;
  auto reply = INVIVO_TRY(
      ask(runner.on(point, target, inspected ? &inspected->findings : nullptr),
          state.setupFor(target), task));
  if (inspected)
    inspected->spared = std::move(reply.spared);
  if (!reply.obstacle.empty() && !state.isStopping())
    state.note(fmt::format("did not count the lines of a snapshot of '{}': {}",
                           target.plan.function, reply.obstacle));
  mergeLines(state.stored.total, reply.coverage.total);
  state.stored.checksums.merge(reply.coverage.checksums);
  addCapturedLines(state, reply.coverage.captured);
  if (task.runsToExit)
    state.measuredProcesses[&target.snapshot()] = reply.hostStatus.has_value();
  return std::move(reply.coverage);
}

/// Divides the inputs by age. Returns the second at which each stage ends.
std::vector<double>
makeStages(std::vector<std::pair<double, std::string>> inputs,
           MeasureLinesTask &task) {
  constexpr std::size_t mostStages = 12;
  std::ranges::sort(inputs);
  const std::size_t perStage = inputs.size() / mostStages + 1;
  std::vector<double> ends;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (i % perStage == 0) {
      task.inputFiles.emplace_back();
      ends.emplace_back();
    }
    task.inputFiles.back().push_back(inputs[i].second);
    ends.back() = inputs[i].first;
  }
  return ends;
}

void addMilestone(State &state, double seconds) {
  std::vector<Milestone> &history = state.stored.history;
  const std::uint64_t lines = countLines(state.reached);
  // Slices of several jobs overlap, and are counted as they end.
  if (history.empty() || history.back().lines != lines)
    history.push_back({std::max(state.earlierSeconds + seconds,
                                history.empty() ? 0 : history.back().seconds),
                       lines});
}

/// Of those inputs that the job has not yet measured. Returns how many lines no
/// point had reached.
Result<std::uint64_t> measureLines(Runner &runner, Job &job,
                                   const DatedInputs &inputs) {
  State &state = runner.state;
  const FuzzedPoint &point = job.point;
  MeasureLinesTask task;
  std::vector<std::pair<double, std::string>> dated;
  double earliest = state.summary.seconds;
  for (const auto &[name, seconds] : inputs) {
    earliest = std::min(earliest, seconds);
    if (!job.measured.insert(name).second)
      continue;
    if (point.seeds.contains(name))
      task.seedFiles.push_back(point.corpus.path() / name);
    else
      dated.emplace_back(seconds, point.corpus.path() / name);
  }
  const std::vector<double> ends = makeStages(std::move(dated), task);
  Lines early;
  if (!std::exchange(job.isMeasured, true)) {
    const Target start = firstOfProcess(job.target);
    if (bool hasExited = false;
        state.startedProcesses.insert(&start.snapshot()).second) {
      early = INVIVO_TRY(runFromStart(runner, job, hasExited));
      if (hasExited)
        state.measuredProcesses[&start.snapshot()] = true;
    }
    if (start.plan.snapshot != job.target.plan.snapshot &&
        !state.measuredProcesses.contains(&start.snapshot()))
      INVIVO_TRY(runMeasurement(runner, point, start, {.runsToExit = true}));
    // If the process's first snapshot did not reach the exit, this one may.
    // That takes time, so only a small campaign tries.
    const auto [run, isFirst] =
        state.measuredProcesses.try_emplace(&start.snapshot());
    task.runsToExit =
        isFirst || (!run->second && state.jobs.size() <= fewSnapshots);
  } else if (task.seedFiles.empty() && task.inputFiles.empty() &&
             !job.hasSuspects &&
             job.inspection.inputs.size() < picksWorthAWorker) {
    return 0;
  }
  job.hasSuspects = false;
  job.inspection.knownFindings = state.knownFindings;
  if (worker::Inspection wanted = std::exchange(job.inspection, {});
      !point.invents)
    task.inspection = std::move(wanted);
  Inspected inspected;
  const Target target = job.target;
  LineCoverage coverage =
      INVIVO_TRY(runMeasurement(runner, point, target, task, &inspected));
  job.inspection.spared = std::move(inspected.spared);
  // A start has no point, so it may count some of the host's files as the
  // library's. Those lines are taken out.
  Lines hosts = early;
  removeLines(hosts, coverage.total);
  removeLines(early, hosts);
  addCapturedLines(state, early);
  addMilestone(state, earliest);
  std::uint64_t gained = 0;
  for (std::size_t i = 0; i < coverage.fuzzed.size(); ++i) {
    Lines &fuzzed = coverage.fuzzed[i];
    removeLines(fuzzed, state.stored.captured);
    mergeLines(point.stored->newLines, fuzzed);
    gained += mergeLines(state.reached, fuzzed);
    addMilestone(state, ends.at(i));
  }
  for (const Finding &finding : inspected.findings)
    INVIVO_TRY(confirmFuzzed(runner, job.point, target, finding));
  return gained;
}

} // namespace

Result<> countSlices(Runner &runner, Job &job) {
  // No finding can come of lines that invented objects reach.
  constexpr double worthOfInvented = 0.1;
  State &state = runner.state;
  state.changed.wait(state.mutex, [&] { return !job.isBeingCounted; });
  job.isBeingCounted = true;
  const auto release = gsl::finally([&] {
    job.isBeingCounted = false;
    state.changed.notify_all();
  });
  auto [inputs, yield] =
      std::exchange(job.uncounted, {}).value_or(Job::Uncounted());
  const auto start = Clock::now();
  yield.gain +=
      static_cast<double>(INVIVO_TRY(measureLines(runner, job, inputs)));
  yield.gain *= job.point.invents ? worthOfInvented : 1;
  // A first count is mostly compilation.
  if (!state.options.runs &&
      state.schedule.entries[job.index].spent > yield.work)
    yield.overhead = secondsSince(start);
  state.schedule.reward(job.index, yield);
  reweighPoints(state);
  state.hasUnsavedSlices = true;
  return {};
}

Result<> findBranches(Runner &runner) {
  State &state = runner.state;
  std::vector<Branch> branches;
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
    worker::FindBranchesTask task{state.reached, state.reached};
    removeLines(task.gained, state.stored.captured);
    task.varied = state.varied;
    task.listsUncalled = state.fuzzesWholeInterface();
    task.entrances = possibleOmissions(state);
    for (const FuzzedPoint &point : state.points)
      if (point.executions > 0 && !point.plan().isOfInputs())
        task.fuzzedFunctions.insert(point.plan().point.linkageName);
    const auto reply = INVIVO_TRY(ask(runner.on(job.point, job.target),
                                      state.setupFor(job.target), task));
    branches.insert(branches.end(), reply.branches.begin(),
                    reply.branches.end());
    state.codeBehind.insert(reply.behind.begin(), reply.behind.end());
  }
  if (isAny) {
    keepLargest(branches);
    for (Branch &branch : branches)
      for (synthesis::Catalog &catalog : state.catalogs)
        if (branch.remedy.empty())
          branch.remedy =
              findRemedy(catalog, branch, state.summary.droppedDrivers);
    state.stored.branches = std::move(branches);
    state.hasUnsavedSlices = true;
  }
  return {};
}

} // namespace invivo::campaign
