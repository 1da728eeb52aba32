#include "capture/collector/function_names.h"
#include "tools/libinvivo/campaign/stages.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// The unchanged call of the first snapshot of the target's process, which sees
/// the most of the host's run.
Target startOfProcess(const Target &target) {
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
  mergeLines(state.reached, reply.coverage.captured);
  if (mergeLines(state.stored.captured, reply.coverage.captured) > 0)
    for (auto &[name, stored] : state.stored.points)
      removeLines(stored.newLines, reply.coverage.captured);
  if (request.runsToExit)
    state.measuredProcesses[&target.snapshot()] = reply.hostStatus.has_value();
  return reply;
}

} // namespace

Result<std::uint64_t> measureLines(Lane &lane, Job &job, const Names &inputs) {
  State &state = lane.state;
  const FuzzedPoint &point = job.point;
  Request request = requestFor(job.target, state.scratch);
  for (const std::string &name : inputs)
    if (job.measured.insert(name).second)
      (point.seeds.contains(name) ? request.seedFiles : request.inputFiles)
          .push_back(point.corpus.path() / name);
  if (!std::exchange(job.isMeasured, true)) {
    const Target start = startOfProcess(job.target);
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
  Lines fuzzed = INVIVO_TRY(runMeasurement(lane, point, job.target, request))
                     .coverage.fuzzed;
  removeLines(fuzzed, state.stored.captured);
  mergeLines(point.stored->newLines, fuzzed);
  return mergeLines(state.reached, fuzzed);
}

} // namespace invivo::campaign
