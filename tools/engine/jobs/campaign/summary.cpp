// Turns a campaign's state into its summary and its progress, and saves it.
#include "tools/engine/jobs/campaign/stages.h"

namespace invivo::campaign {
namespace {

PointSummary summarize(const State &state, const FuzzedPoint &point) {
  const Plan &plan =
      std::ranges::find(point.targets, "", &Target::obstacle)->plan;
  PointSummary summary{.function = plan.function,
                       .label = point.synthesis ? plan.function : point.label,
                       .executions = point.executions,
                       .newLines = countLines(point.stored->newLines),
                       .corpus = point.corpus.names().size(),
                       .corpusFolder = OutputFolder::corpusOf(plan),
                       .constraints = describeConstraints(plan.layout),
                       .until = farthestUntil(state, point),
                       .isSynthesized = point.synthesis != nullptr,
                       .invents = point.invents};
  for (const Field &field : plan.layout)
    summary.fuzzed.push_back(field.name);
  return summary;
}

bool isAccepted(const SavedFinding &finding) {
  return !finding.acceptance.empty();
}

std::optional<double> secondsLeft(const State &state) {
  const Summary &summary = state.summary;
  std::optional<double> left;
  if (state.options.seconds)
    left = std::max(*state.options.seconds - summary.seconds, 0.0);
  if (state.options.runs && summary.executions > 0) {
    const double estimate =
        summary.seconds *
        static_cast<double>(*state.options.runs - summary.executions) /
        static_cast<double>(summary.executions);
    left = std::min(left.value_or(estimate), estimate);
  }
  return left;
}

} // namespace

Summary summarize(const State &state) {
  Summary summary = state.summary;
  summary.lines = {countLines(state.stored.total),
                   countLines(state.stored.captured),
                   countLines(state.reached)};
  std::vector<const FuzzedPoint *> listed;
  for (const FuzzedPoint &point : state.points) {
    if (point.readiness == Readiness::Yes && point.canBeFuzzed() &&
        !point.isOnlyCaller)
      listed.push_back(&point);
    // One that an earlier campaign has tried is not left out.
    const auto hasHadSlice = [&](std::size_t index) {
      return state.schedule.entries[index].slices > 0;
    };
    if (point.executions == 0 &&
        std::ranges::none_of(point.jobs, hasHadSlice) &&
        std::ranges::any_of(point.jobs, [&](std::size_t index) {
          return state.schedule.entries[index].isUsable;
        }))
      summary.leftOut.push_back(point.label);
  }
  // Named points are listed in the order of capture, however many there are.
  if (!state.hasDiscoveredPoints())
    std::ranges::sort(listed, {}, [](const FuzzedPoint *point) {
      return std::pair(point->targets.front().image, point->plan().snapshot);
    });
  for (const FuzzedPoint *point : listed)
    summary.points.push_back(summarize(state, *point));
  for (const EarlierFinding &earlier : state.earlier) {
    const SavedFinding &finding = earlier.finding;
    auto &list = !finding.isDoubtful() ? summary.findings : summary.doubtful;
    if (!earlier.isSettled &&
        std::ranges::count(list, finding.id, &SavedFinding::id) == 0)
      list.push_back(finding);
  }
  summary.notFuzzed = findOmissions(state);
  summary.blockers = chooseBlockers(state.stored.branches, state.reached);
  summary.dropSettledDoubts();
  std::ranges::copy_if(summary.findings, std::back_inserter(summary.accepted),
                       isAccepted);
  std::erase_if(summary.findings, isAccepted);
  summarizeWaypoints(state, summary);
  summary.unlistedDoubts =
      std::ranges::count_if(state.unlisted, [&](const std::string &id) {
        return !state.knownFindings.contains(id + '?');
      });
  return summary;
}

Progress describeProgress(const State &state) {
  const Summary &summary = state.summary;
  Progress progress{.executions = summary.executions,
                    .seconds = summary.seconds,
                    .secondsLeft = secondsLeft(state),
                    .newLines = countLines(state.reached) -
                                countLines(state.stored.captured)};
  progress.findings =
      std::ranges::count_if(summary.findings, std::not_fn(isAccepted));
  for (const Runner *runner : state.runners)
    if (runner->activity)
      progress.activities.push_back(*runner->activity);
  for (const FuzzedPoint &point : state.points) {
    const PointSummary own{.function = point.plan().function,
                           .isSynthesized = point.synthesis != nullptr,
                           .invents = point.invents};
    const std::size_t findings = std::ranges::count_if(
        summary.findings, [&](const SavedFinding &finding) {
          return !isAccepted(finding) && own.hasFound(finding);
        });
    if (!point.isOnlyCaller && (!point.synthesis || point.canBeFuzzed()))
      progress.points.push_back({point.label, point.executions, point.seconds,
                                 countLines(point.stored->newLines), findings});
  }
  return progress;
}

Result<> saveState(State &state) {
  INVIVO_TRY(state.output->saveSummary(summarize(state)));
  if (!std::exchange(state.hasUnsavedSlices, false))
    return {};
  for (std::size_t i = 0; i < state.jobs.size(); ++i) {
    const Job &job = state.jobs[i];
    job.point.stored->snapshots[job.key] =
        static_cast<const SnapshotStats &>(state.schedule.entries[i]);
  }
  state.stored.seconds = state.earlierSeconds + state.summary.seconds;
  return writeSchedule(state.output->path(), state.stored);
}

} // namespace invivo::campaign
