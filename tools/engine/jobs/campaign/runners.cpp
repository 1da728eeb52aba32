// Decides what runs when. Each of the --jobs is a lane in which one slice
// follows another. With a budget of time, all other work is done beside the
// lanes, so that they need not wait. With --runs it is done in them, in an
// order that a seed repeats.
#include "tools/engine/jobs/campaign/stages.h"
#include "typesys/support/processors.h"

#include <list>
#include <thread>

namespace invivo::campaign {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr std::chrono::seconds savingPeriod{2};

Result<> withoutExceptions(const Chore &work, Runner &runner) try {
  return work(runner);
} catch (const std::exception &problem) {
  return fail("{}", problem.what());
}

void noteFailure(State &state, const Result<> &result) {
  // An empty message comes from `interrupted`, which is no failure.
  if (!result && !state.failure && !result.error().message.empty())
    state.failure = result.error();
}

/// It runs on the caller's thread, which also reports.
class Dispatcher {
public:
  explicit Dispatcher(State &state) : state(state), lanes(state.options.jobs) {}

  void run() && {
    const std::lock_guard lock(state.mutex);
    unsigned optimisers = 0;
    launch(optimisers, [this](Runner &runner) {
      return optimise(runner, [this] { return isFuzzingOver; });
    });
    if (!state.worksAhead() || !state.earlier.empty())
      finishAll(&Dispatcher::startMainPoint);
    finishAll(&Dispatcher::startRetry);
    while (hasBudget() || slices > 0)
      if (!startSlice() && !startChore() && !startPreparation())
        wait();
    isFuzzingOver = true;
    state.changed.notify_all();
    finishAll(&Dispatcher::startChore);
    finishAll(&Dispatcher::startMainPoint);
    if (!state.failure)
      launch(chores, findBranches);
    while (chores + optimisers > 0)
      wait();
  }

private:
  struct Thread {
    bool isDone = false;
    std::jthread thread;
  };

  /// Returns once the work has let go of the lock, and so has claimed what it
  /// needs.
  void launch(unsigned &running, Chore work) {
    std::erase_if(threads, std::mem_fn(&Thread::isDone));
    bool hasBegun = false;
    Thread &own = threads.emplace_back();
    own.thread = std::jthread([&, work = std::move(work)] {
      const std::lock_guard lock(state.mutex);
      hasBegun = true;
      ++running;
      state.changed.notify_all();
      Runner runner{state};
      state.runners.push_back(&runner);
      noteFailure(state, withoutExceptions(work, runner));
      std::erase(state.runners, &runner);
      --running;
      own.isDone = true;
      state.changed.notify_all();
    });
    state.changed.wait(state.mutex, [&] { return hasBegun; });
  }

  void wait() {
    const Clock::time_point now = Clock::now();
    Clock::time_point end = shownAt + tick;
    for (const Lane &lane : lanes)
      if (lane.nextStart > now)
        end = std::min(end, lane.nextStart);
    state.changed.wait_until(state.mutex, end);
    if (Clock::now() - shownAt < tick)
      return;
    shownAt = Clock::now();
    state.options.onProgress(describeProgress(state));
    if (state.summary.executions == 0 || state.failure ||
        shownAt - savedAt < savingPeriod)
      return;
    noteFailure(state, saveState(state));
    savedAt = Clock::now();
  }

  void finishAll(bool (Dispatcher::*start)()) {
    for (;;)
      if (!(this->*start)()) {
        if (chores == 0)
          return;
        wait();
      }
  }

  double secondsLeftIn(const Lane &lane) const {
    return std::max(0.0, state.secondsOfLane() - lane.seconds - lane.promised);
  }

  double secondsLeft() const {
    double left = 0;
    for (const Lane &lane : lanes)
      left += secondsLeftIn(lane);
    return left;
  }

  bool hasBudget() {
    return !state.isStopping() && secondsLeft() > 0 && runsLeft(state) > 0 &&
           (std::ranges::any_of(state.schedule.entries,
                                &Schedule::Entry::isUsable) ||
            takeOtherShares(state));
  }

  bool isUnderway(std::size_t index) const {
    const Job &job = state.jobs[index];
    return job.readiness == Readiness::Underway ||
           job.point.readiness == Readiness::Underway;
  }

  bool isPrepared(std::size_t index) const {
    const Job &job = state.jobs[index];
    return job.readiness == Readiness::Yes &&
           job.point.readiness == Readiness::Yes;
  }

  bool mayFuzz(std::size_t index) const {
    if (!state.worksAhead())
      return !isUnderway(index);
    // A first slice leaves the most to do, so it can wait for the earlier
    // ones'.
    const Schedule::Entry &entry = state.schedule.entries[index];
    return isPrepared(index) && state.jobs[index].point.awaitedVerdicts == 0 &&
           (entry.slices > 0 || entry.isPromised ||
            state.chores.size() <= lanes.size());
  }

  bool isOpen(const Lane &lane) const {
    // Any less is only what the clock has left of the last slice.
    constexpr double leastSeconds = 0.1;
    if (lane.slices == 0)
      return secondsLeftIn(lane) > 0;
    return state.worksAhead() && lane.slices == 1 &&
           Clock::now() >= lane.nextStart && secondsLeftIn(lane) > leastSeconds;
  }

  bool startSlice() {
    const auto lane = std::ranges::max_element(lanes, {}, [&](const Lane &one) {
      return isOpen(one) ? 2 - one.slices : 0;
    });
    if (!isOpen(*lane) || !hasBudget())
      return false;
    const auto slice = state.schedule.choose(
        std::bind_front(&Dispatcher::mayFuzz, this),
        state.worksAhead() ? secondsLeft() : Schedule::unlimited);
    if (!slice)
      return false;
    // What a slice has learnt is worth more to the point's next than a start.
    if (const FuzzedPoint &point = state.jobs[slice->entry].point;
        lane->slices > 0 && lane->point == &point &&
        point.jobs.size() <= fewSnapshots)
      return false;
    state.schedule.begin(*slice);
    launch(slices, [lane, slice = *slice](Runner &runner) {
      return runSlice(runner, *lane, slice);
    });
    return true;
  }

  /// A lane with no slice lends its place.
  bool hasRoomForChore() const {
    return !state.failure &&
           chores < helpers + std::ranges::count(lanes, 0, &Lane::slices);
  }

  /// Also after Ctrl-C, so that nothing found is lost.
  bool startChore() {
    if (state.chores.empty() || !hasRoomForChore())
      return false;
    Chore chore = std::move(state.chores.front());
    state.chores.pop_front();
    launch(chores, std::move(chore));
    return true;
  }

  bool startPreparation() {
    if (!state.worksAhead() || !hasRoomForChore() || !hasBudget())
      return false;
    const auto needsWork = [&](std::size_t one) {
      // The whole interface waits for the data that the other points find.
      return !isPrepared(one) && !isUnderway(one) &&
             !(state.jobs[one].point.isWholeInterface() &&
               std::ranges::count(state.points, Readiness::Underway,
                                  &FuzzedPoint::readiness) > 0);
    };
    const auto index = state.schedule.firstNeeding(
        needsWork, std::bind_front(&Dispatcher::isPrepared, this),
        secondsLeft());
    if (index)
      launch(chores, [&job = state.jobs[*index]](Runner &runner) {
        return prepareJob(runner, job);
      });
    return index.has_value();
  }

  bool startMainPoint() {
    if (!hasRoomForChore() || state.isStopping())
      return false;
    for (FuzzedPoint *point : mainPoints(state))
      if (point->readiness == Readiness::No) {
        launch(chores, [point](Runner &runner) {
          return preparePoint(runner, *point);
        });
        return true;
      }
    return false;
  }

  bool startRetry() {
    const auto earlier = std::ranges::find(state.earlier, Readiness::No,
                                           &EarlierFinding::readiness);
    if (earlier == state.earlier.end() || !hasRoomForChore() ||
        state.isStopping())
      return false;
    launch(chores, [earlier](Runner &runner) {
      return runner.doOnce(earlier->readiness,
                           [&] { return retry(runner, *earlier); });
    });
    return true;
  }

  State &state;
  std::vector<Lane> lanes;
  /// Chores take up to about as long as slices do, so a second for each lane is
  /// only worth a core that would be idle.
  const unsigned helpers =
      state.worksAhead()
          ? std::clamp<unsigned>(countProcessors(), 2 * lanes.size(),
                                 3 * lanes.size()) -
                lanes.size()
          : 0;
  /// How many are running.
  unsigned slices = 0;
  unsigned chores = 0;
  bool isFuzzingOver = false;
  Clock::time_point shownAt = Clock::now();
  Clock::time_point savedAt = shownAt - savingPeriod;
  std::list<Thread> threads;
};

} // namespace

Result<> defer(Runner &runner, Chore chore) {
  State &state = runner.state;
  if (!state.worksAhead())
    return chore(runner);
  state.chores.push_back(std::move(chore));
  state.changed.notify_all();
  return {};
}

void runSlices(State &state) { Dispatcher(state).run(); }

} // namespace invivo::campaign
