// The threads of a campaign: one for each job, one that has code optimised, and
// the caller's, which reports.
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/campaign/turn.h"

#include <thread>

namespace invivo::campaign {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr std::chrono::seconds savingPeriod{2};

/// Those that were asked for, or else the best, get a corpus even with no turn.
/// An inner point's crash is tried on those that are ready.
Result<> prepareMainPoints(Lane &lane) {
  State &state = lane.state;
  const bool preparesAll =
      !state.hasDiscoveredPoints() || !state.options.config.empty();
  const bool hasInner =
      std::ranges::any_of(state.points, [&](const FuzzedPoint &point) {
        return point.plan().isInner && hasShareOf(state, point);
      });
  for (std::size_t i = 0;
       i < state.points.size() && (preparesAll || i < fewPoints); ++i)
    if (FuzzedPoint &point = state.points[i];
        point.readiness == Readiness::No &&
        (hasShareOf(state, point) || (hasInner && i < fewPoints)) &&
        // That one waits for what the others reach.
        !(point.synthesis && point.synthesis->request == synthesis::automatic))
      INVIVO_TRY(preparePoint(lane, point));
  return {};
}

Result<> retryFindings(Lane &lane) {
  for (EarlierFinding &earlier : lane.state.earlier)
    if (earlier.readiness == Readiness::No && !lane.state.isStopping())
      INVIVO_TRY(
          lane.doOnce(earlier.readiness, [&] { return retry(lane, earlier); }));
  return {};
}

Result<> fuzzInTurns(Lane &lane) {
  State &state = lane.state;
  const auto isReady = [&](std::size_t index) {
    const Job &job = state.jobs[index];
    return job.readiness != Readiness::Underway &&
           job.point.readiness != Readiness::Underway;
  };
  const auto hasWork = [&] {
    return !state.isStopping() &&
           (!state.options.seconds || lane.seconds < *state.options.seconds) &&
           (runsLeft(state) > 0 || state.promisedRuns > 0) &&
           (std::ranges::any_of(state.schedule.entries,
                                &Schedule::Entry::isUsable) ||
            takeOtherShares(state));
  };
  while (hasWork()) {
    const auto turn =
        runsLeft(state) > 0 ? state.schedule.next(isReady) : std::nullopt;
    if (!turn) {
      state.changed.wait_for(state.mutex, tick);
      continue;
    }
    const auto outcome = takeTurn(lane, *turn);
    state.schedule.finish(*turn, outcome.value_or(Schedule::Outcome()));
    state.hasUnsavedTurns = true;
    INVIVO_TRY(Result(outcome));
  }
  return {};
}

Result<> work(Lane &lane) {
  INVIVO_TRY(prepareMainPoints(lane));
  INVIVO_TRY(retryFindings(lane));
  return fuzzInTurns(lane);
}

Result<> withoutExceptions(const std::function<Result<>(Lane &)> &stage,
                           Lane &lane) try {
  return stage(lane);
} catch (const std::exception &problem) {
  return fail("{}", problem.what());
}

void noteFailure(State &state, const Result<> &result) {
  // No message means `interrupted`.
  if (!result && !state.failure && !result.error().message.empty())
    state.failure = result.error();
}

} // namespace

void takeTurns(State &state) {
  unsigned running = state.options.jobs;
  unsigned fuzzing = running;
  const auto optimiseMeanwhile = [&](Lane &lane) {
    return optimise(lane, [&] { return fuzzing == 0; });
  };
  std::vector<std::jthread> threads;
  const std::lock_guard lock(state.mutex);
  threads.reserve(running + 1);
  threads.emplace_back([&] {
    const std::lock_guard ownLock(state.mutex);
    Lane lane{state};
    state.lanes.push_back(&lane);
    noteFailure(state, withoutExceptions(optimiseMeanwhile, lane));
    std::erase(state.lanes, &lane);
  });
  for (unsigned i = 0; i < state.options.jobs; ++i)
    threads.emplace_back([&] {
      const std::lock_guard ownLock(state.mutex);
      Lane lane{state};
      state.lanes.push_back(&lane);
      noteFailure(state, withoutExceptions(work, lane));
      --fuzzing;
      state.changed.notify_all();
      if (running == 1 && !state.failure)
        noteFailure(state, withoutExceptions(findBranches, lane));
      std::erase(state.lanes, &lane);
      --running;
      state.changed.notify_all();
    });
  auto savedAt = std::chrono::steady_clock::now() - savingPeriod;
  while (!state.changed.wait_for(state.mutex, tick,
                                 [&] { return running == 0; })) {
    state.observer.onProgress(describeProgress(state));
    if (state.summary.executions == 0 || state.failure ||
        std::chrono::steady_clock::now() - savedAt < savingPeriod)
      continue;
    noteFailure(state, saveState(state));
    savedAt = std::chrono::steady_clock::now();
  }
}

} // namespace invivo::campaign
