// The threads of a campaign: one for each job, one that has code optimised, and
// the caller's, which reports.
#include "tools/engine/jobs/campaign/stages.h"

#include <thread>

namespace invivo::campaign {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr std::chrono::seconds savingPeriod{2};

/// Named points, or else the best ranked, get a corpus even if they never get a
/// slice.
Result<> prepareMainPoints(Runner &runner) {
  State &state = runner.state;
  const bool preparesAll =
      !state.hasDiscoveredPoints() || !state.options.pointConfigs.empty();

  for (std::size_t i = 0;
       i < state.points.size() && (preparesAll || i < fewPoints); ++i)
    if (FuzzedPoint &point = state.points[i];
        point.readiness == Readiness::No && hasShareOf(state, point) &&
        // The whole interface waits for the data that the other points find.
        !(point.synthesis && point.synthesis->request == synthesis::automatic))
      INVIVO_TRY(preparePoint(runner, point));
  return {};
}

Result<> retryFindings(Runner &runner) {
  for (EarlierFinding &earlier : runner.state.earlier)
    if (earlier.readiness == Readiness::No && !runner.state.isStopping())
      INVIVO_TRY(runner.doOnce(earlier.readiness,
                               [&] { return retry(runner, earlier); }));
  return {};
}

Result<> fuzzInSlices(Runner &runner) {
  State &state = runner.state;
  const auto isReady = [&](std::size_t index) {
    const Job &job = state.jobs[index];
    return job.readiness != Readiness::Underway &&
           job.point.readiness != Readiness::Underway;
  };
  const auto hasWork = [&] {
    return !state.isStopping() &&
           (!state.options.seconds ||
            runner.seconds < *state.options.seconds) &&
           (runsLeft(state) > 0 || state.promisedRuns > 0) &&
           (std::ranges::any_of(state.schedule.entries,
                                &Schedule::Entry::isUsable) ||
            takeOtherShares(state));
  };
  while (hasWork()) {
    const auto slice =
        runsLeft(state) > 0 ? state.schedule.next(isReady) : std::nullopt;
    if (!slice) {
      state.changed.wait_for(state.mutex, tick);
      continue;
    }
    const auto outcome = runSlice(runner, *slice);
    state.schedule.finish(*slice, outcome.value_or(Schedule::Outcome()));
    reweighPoints(state);
    state.hasUnsavedSlices = true;
    INVIVO_TRY(outcome);
  }
  return {};
}

Result<> work(Runner &runner) {
  INVIVO_TRY(prepareMainPoints(runner));
  INVIVO_TRY(retryFindings(runner));
  return fuzzInSlices(runner);
}

Result<> withoutExceptions(const std::function<Result<>(Runner &)> &stage,
                           Runner &runner) try {
  return stage(runner);
} catch (const std::exception &problem) {
  return fail("{}", problem.what());
}

void noteFailure(State &state, const Result<> &result) {
  // An empty message comes from `interrupted`, which is no failure.
  if (!result && !state.failure && !result.error().message.empty())
    state.failure = result.error();
}

} // namespace

void runSlices(State &state) {
  unsigned running = state.options.jobs;
  unsigned fuzzing = running;
  const auto optimiseMeanwhile = [&](Runner &runner) {
    return optimise(runner, [&] { return fuzzing == 0; });
  };
  std::vector<std::jthread> threads;
  const std::lock_guard lock(state.mutex);
  threads.reserve(running + 1);
  threads.emplace_back([&] {
    const std::lock_guard ownLock(state.mutex);
    Runner runner{state};
    state.runners.push_back(&runner);
    noteFailure(state, withoutExceptions(optimiseMeanwhile, runner));
    std::erase(state.runners, &runner);
  });
  for (unsigned i = 0; i < state.options.jobs; ++i)
    threads.emplace_back([&] {
      const std::lock_guard ownLock(state.mutex);
      Runner runner{state};
      state.runners.push_back(&runner);
      noteFailure(state, withoutExceptions(work, runner));
      --fuzzing;
      state.changed.notify_all();
      if (running == 1 && !state.failure)
        noteFailure(state, withoutExceptions(findBranches, runner));
      std::erase(state.runners, &runner);
      --running;
      state.changed.notify_all();
    });
  auto savedAt = std::chrono::steady_clock::now() - savingPeriod;
  while (!state.changed.wait_for(state.mutex, tick,
                                 [&] { return running == 0; })) {
    state.options.onProgress(describeProgress(state));
    if (state.summary.executions == 0 || state.failure ||
        std::chrono::steady_clock::now() - savedAt < savingPeriod)
      continue;
    noteFailure(state, saveState(state));
    savedAt = std::chrono::steady_clock::now();
  }
}

} // namespace invivo::campaign
