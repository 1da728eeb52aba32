#include "capture/collector/function_names.h"
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/worker_process.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

std::uint64_t mergeLines(worker::Lines &into, const worker::Lines &added) {
  for (const auto &[file, lines] : added)
    into[file].insert(lines.begin(), lines.end());
  std::uint64_t count = 0;
  for (const auto &[file, lines] : into)
    count += lines.size();
  return count;
}

/// The unchanged call of the first snapshot of the plan's process, which sees
/// the most of the host's run.
Target startOfProcess(const Image &image, const Plan &plan) {
  const auto processOf = [](const Snapshot &snapshot) {
    return std::tie(snapshot.process.processId, snapshot.process.command);
  };
  const auto first = std::ranges::find(
      image.snapshots, processOf(image.snapshots[plan.snapshot]), processOf);
  const PointId id = identify(image.pointOf(*first));
  return {.plan = {.function = qualifiedName(id.linkageName),
                   .point = id,
                   .imageId = image.id,
                   .snapshot = static_cast<std::size_t>(
                       first - image.snapshots.begin()),
                   .limits = plan.limits}};
}

std::vector<Request> chooseRuns(const State &state) {
  std::map<std::size_t, Request> bySnapshot;
  for (const Job &job : state.jobs) {
    if (!job.isUsable)
      continue;
    Request &request = bySnapshot[job.target.plan.snapshot] =
        requestFor(state.image, job.target, state.scratch);
    request.corpusFolders = job.corpusFolders;
    // Not the earlier findings, which may hang.
    request.corpusFolders.erase(request.corpusFolders.begin() + 1);
    const Target start = startOfProcess(state.image, job.target.plan);
    bySnapshot.try_emplace(start.plan.snapshot,
                           requestFor(state.image, start, state.scratch));
  }
  std::vector<Request> requests;
  for (auto &[snapshot, request] : bySnapshot) {
    request.task = Request::Task::MeasureLines;
    requests.push_back(std::move(request));
  }
  return requests;
}

} // namespace

Result<> measureLines(State &state) {
  worker::LineCoverage lines;
  for (const Request &request : chooseRuns(state)) {
    const auto onTick = [&](worker::Status &status, std::uint64_t) {
      state.showProgress(Progress::Phase::MeasuringLines, request.plan, status,
                         0);
      return Result<>();
    };
    const Reply reply = INVIVO_TRY(runWorker(request, {onTick}));
    if (reply.kind == Reply::Kind::Unsuitable)
      state.note(
          fmt::format("did not count the lines of a snapshot of '{}': {}",
                      request.plan.function, reply.message));
    state.summary.lines = {mergeLines(lines.total, reply.coverage.total),
                           mergeLines(lines.captured, reply.coverage.captured),
                           mergeLines(lines.fuzzed, reply.coverage.fuzzed)};
  }
  return {};
}

} // namespace invivo::campaign
