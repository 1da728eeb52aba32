// One time slice of fuzzing.
#include "sandbox/fuzzer/fuzzer_bridge.h"
#include "sandbox/synthesis/outputs.h"
#include "tools/session/run_depth.h"
#include "tools/session/session.h"
#include "tools/triage/judge/self_check.h"
#include "tools/triage/judge/verdict.h"
#include "tools/worker/fuzzing/finding_filter.h"
#include "tools/worker/fuzzing/sampler.h"
#include "tools/worker/fuzzing/starting_inputs.h"
#include "tools/worker/fuzzing/steering.h"
#include "tools/worker/fuzzing/tier_up.h"
#include "tools/worker/fuzzing/whole_runs.h"
#include "tools/worker/tasks.h"

#include <chrono>
#include <cmath>

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// A new leak or a new way to fail nearly always comes with new coverage, so
/// only one in this many other inputs is looked at.
constexpr std::uint64_t closeLookPeriod = 256;
/// How often a slice fails the allocations of one place and depth, beyond those
/// of the captured call.
constexpr unsigned failuresPerSite = 3;
/// For an input beyond the limit on length. It is enough to fill the stack.
constexpr std::uint64_t microsecondsOfOverlong = 400'000;

class FuzzLoop {
public:
  FuzzLoop(Session &session, const FuzzTask &task, Status &status)
      : session(session), task(task), status(status) {
    if (session.plan.isOfInputs()) {
      wholeRuns.emplace(session, task.awaitsHang);
      // Like the self-check, this may take longer than a first slice.
      start = std::chrono::steady_clock::now();
    }
    if (!session.keys)
      return;
    session.setTimeout(false);
    steering.emplace(session);
    session.setTimeout(filter.hasHung);
  }

  sandbox::WaypointChooser waypointChooser() {
    // The benchmark's control, which measures what coverage alone executes.
    if (!steering || std::getenv("INVIVO_ONLY_WATCH"))
      return {};
    return std::bind_front(&Steering::choose, &*steering);
  }

  double commandShare() const {
    return wholeRuns ? wholeRuns->commandShare : 1;
  }

  void endLoading() {
    status.loadingRuns = executions;
    status.loadingSeconds = status.seconds.load();
    status.hasLoaded = true;
  }

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input, bool isRepair) {
    // The budget is checked before a run, so that libFuzzer has saved the
    // previous input.
    if (isBudgetSpent() || tierUp.isDue(executions))
      finishSlice();
    const bool hasLoaded = status.hasLoaded.load(std::memory_order_relaxed);
    if (wholeRuns)
      wholeRuns->begin();
    if (wholeRuns && !hasLoaded) {
      wholeRuns->prepareFor(input);
      session.clearCounters();
    }
    const bool isOverlong = input.size() > task.maxLength;
    const std::uint64_t usualTime = session.timeoutMicroseconds;
    if (isOverlong)
      session.timeoutMicroseconds = std::min(usualTime, microsecondsOfOverlong);
    isPartial = depth.run(input, hasLoaded && !isRepair);
    session.timeoutMicroseconds = usualTime;
    if (sandbox::hasPassedChecksum() || (isOverlong && hasHitLimit()) ||
        (wholeRuns && !wholeRuns->complete(input))) {
      countExecution();
      return false;
    }
    if (filter.mayOnlyBeSlow()) {
      session.clearCounters();
      session.setTimeout(false);
      session.run(input);
      session.setTimeout(true);
    }
    countExecution();
    if (steering)
      steering->read();
    // Made-up options ask for all kinds of things that no capture would have.
    for (const sandbox::Refusal &refusal : session.execution.refusedCalls())
      if (!session.hasChangedCommandLine())
        countRefusal(refusal);
    if (session.execution.isUnfinished())
      ++unfinished;
    const bool hasFaulted = session.execution.ending == Ending::Faulted;
    const bool hangs = session.execution.hasRunOutOfTime();
    hangCount += hangs ? 1 : 0;
    std::vector<Address> undefined;
    if (const auto places = session.execution.undefined.all();
        !places.empty() && filter.hasNew(places))
      undefined.assign(places.begin(), places.end());
    // An input on which only the host fails is kept, since tests fail on most
    // inputs.
    const bool mayKeep = !(hasFaulted && filter.noteCrash(input)) && !hangs;
    const bool looksCloser =
        mayKeep && !isOverlong && deservesCloserLook(input);
    if (mayKeep && hasLoaded && !isOverlong)
      sampler.note(input);
    else if (mayKeep && !hasLoaded && task.isFirstLoading && !looksCloser)
      sampler.noteSeed(input);
    if (looksCloser || !undefined.empty()) {
      const auto restore = session.keepCounters();
      filter.noteUndefined(input, undefined);
      if (looksCloser)
        lookCloser(input);
    }
    // No corpus holds an empty input.
    if (steering && mayKeep && !input.empty())
      steer(*steering, input);
    return mayKeep;
  }

  /// Runs the slow checks on an input that libFuzzer keeps, since it is likely
  /// to do something new.
  void checkFully(std::string_view input) {
    if (wholeRuns)
      wholeRuns->prepareFor(input);
    if (std::exchange(session.usesFakeStack, 1) == 0 || isPartial) {
      session.sandbox.setUntil(session.plan.until);
      session.run(input);
      if (noteCrash(input))
        return;
    }
    lookCloser(input);
  }

private:
  void countExecution() {
    status.executions.store(++executions, std::memory_order_relaxed);
  }

  /// Far more data than any kept input has may well need more time and memory.
  bool hasHitLimit() const {
    return session.execution.hasRunOutOfTime() ||
           session.execution.ending == Ending::OutOfSteps ||
           session.execution.hasFault(sandbox::Fault::OutOfMemory);
  }

  void countRefusal(const sandbox::Refusal &refusal) {
    // Inputs can make up any number of paths, which then hardly recur.
    constexpr std::size_t mostKinds = 1024;
    if (refusedCalls.size() == mostKinds)
      std::erase_if(refusedCalls, [](const auto &entry) {
        return entry.second.isOfUnknownPath && entry.second.executions < 4;
      });
    std::pair key(refusal.number, std::string(refusal.path()));
    if (const auto known = refusedCalls.find(key); known != refusedCalls.end())
      ++known->second.executions;
    else if (refusedCalls.size() < mostKinds)
      refusedCalls.emplace(std::move(key), describeRefusal(refusal));
  }

  void steer(Steering &waypoints, std::string_view input) {
    isPartial |= waypoints.offer(input);
    // Waypoints are reported in batches, since most are superseded within
    // moments.
    constexpr unsigned secondsOfPeriod = 2;
    constexpr unsigned runsOfPeriod = 50'000;
    const std::uint64_t now =
        session.setup.mustRepeat
            ? executions / runsOfPeriod
            : static_cast<std::uint64_t>(status.seconds) / secondsOfPeriod;
    if (now != std::exchange(reportedAt, now))
      reportWaypoints(waypoints, false);
  }

  void reportWaypoints(Steering &waypoints, bool isLast) {
    WaypointReport report = waypoints.report(isLast);
    report.isComplete = status.hasLoaded;
    report.usefulInputs = startingInputs.useful;
    send(std::move(report));
  }

  /// For an execution that repeats another. A short timeout is not tried again
  /// with more time.
  bool noteCrash(std::string_view input) {
    return filter.mayOnlyBeSlow() || filter.noteCrash(input);
  }

  bool deservesCloserLook(std::string_view input) {
    if (status.hasLoaded.load(std::memory_order_relaxed))
      return executions % closeLookPeriod == 0;
    return (startingInputs.add(input) || input == session.seed()) &&
           (task.isFirstLoading || session.setup.options.failsAllocations);
  }

  void lookCloser(std::string_view input) {
    filter.noteLeak(input);
    if (session.setup.options.failsAllocations)
      failAllocations(input);
  }

  void failAllocations(std::string_view input) {
    session.run(input);
    const auto made = session.heap.allocationSites();
    const std::vector<std::uint32_t> sites(made.begin(), made.end());
    const bool failsAll = task.isFirstLoading && input == session.seed() &&
                          !std::exchange(hasFailedCaptured, true);
    // One further allocation is failed each time, so that every allocation of a
    // loop gets its turn.
    const std::size_t extra = ++sweeps % std::max<std::size_t>(sites.size(), 1);
    for (std::size_t i = 0; i < sites.size() && !isBudgetSpent(); ++i) {
      if (failures[sites[i]]++ >= failuresPerSite && !failsAll && i != extra)
        continue;
      session.failingAllocation = i + 1;
      session.run(input);
      countExecution();
      if (!noteCrash(input))
        filter.noteLeak(input);
    }
    session.failingAllocation = 0;
  }

  bool isBudgetSpent() {
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    status.seconds.store(elapsed.count(), std::memory_order_relaxed);
    constexpr unsigned mostHangs = 20;
    return filter.wantsNewSlice ||
           (task.yieldsToOthers && hangCount >= mostHangs) ||
           executions >= task.runs ||
           (executions > 0 && elapsed.count() >= task.seconds) ||
           status.shouldStop;
  }

  [[noreturn]] void finishSlice() {
    tierUp.announce();
    if (steering)
      reportWaypoints(*steering, true);
    FuzzTask::Answer answer{.hasHung = filter.hasHung,
                            .unfinished = unfinished,
                            .usefulInputs = startingInputs.useful,
                            .redundantInputs = startingInputs.redundant,
                            .unlisted = filter.unlisted(),
                            .passedOver = filter.passedOver,
                            .lessons = sandbox::lessonsOfSearch(),
                            .suspects = std::move(sampler.suspects),
                            .picks = std::move(sampler.picks)};
    // Quick code has coarser coverage, so it cannot tell that an input is
    // redundant.
    if (session.quickRuns > 0 || session.tiers.choice == Tiers::Choice::Quick)
      answer.redundantInputs.clear();
    // Few programs free all before they end.
    if (filter.reproducer.leaks().leaksUnchanged() && !wholeRuns)
      answer.note =
          fmt::format("leaks are not looked for where a captured call of '{}' "
                      "has one itself",
                      session.plan.function);
    for (const auto &[key, call] : refusedCalls)
      answer.refusedCalls.push_back(call);
    finish(answer);
  }

  Session &session;
  const FuzzTask &task;
  Status &status;
  FindingFilter filter{session, task};
  Sampler sampler{session};
  TierUp tierUp{session, status};
  std::optional<Steering> steering;
  std::optional<WholeRuns> wholeRuns;
  /// When the waypoints were last reported, in reporting periods.
  std::uint64_t reportedAt = 0;
  /// By allocation site, how often it has been seen.
  std::map<std::uint32_t, std::uint64_t> failures;
  std::uint64_t sweeps = 0;
  bool hasFailedCaptured = false;
  StartingInputs startingInputs{task.corpusFolders.front(),
                                session.feedback.all()};
  unsigned hangCount = 0;
  RunDepth depth{session, task.shortShare,
                 task.runs != UINT64_MAX &&std::isinf(task.seconds)};
  /// The last execution did not take the input as far as the plan.
  bool isPartial = false;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  std::uint64_t executions = 0;
  std::uint64_t unfinished = 0;
  /// By number and path.
  std::map<std::pair<long, std::string>, RefusedCall> refusedCalls;
};

} // namespace

void perform(Session &session, const FuzzTask &task, Status &status) {
  if (auto objection = checkSnapshot(session)) {
    // Quick code is slower, and takes more stack.
    session.insistOnOptimised();
    if (auto &finding = objection->finding;
        finding && !session.caller &&
        !task.knownFindings.contains(finding->id)) {
      finding->input = session.seed();
      send(std::move(*finding));
    }
    finish(Unsuitable{objection->reason});
  }
  std::uint64_t inputCount = 0;
  for (const std::string &folder : task.corpusFolders)
    inputCount += listFiles(folder).size();
  std::vector<std::string> words = session.dictionaryWords();
  FuzzLoop loop(session, task, status);
  sandbox::FuzzerOptions options{
      .layout = session.plan.layout,
      .captured = session.captured,
      .corpusFolders = task.corpusFolders,
      .inputCount = inputCount,
      .counters = session.feedback.all(),
      .edges = session.feedback.counters(),
      .countingCode = session.countingCode(),
      .dictionary = task.dictionary,
      .words = std::move(words),
      .lessons = task.lessons,
      .commandShare = loop.commandShare(),
      .maxLength = task.maxLength,
      // A domain would keep the longest input as its best.
      .triesLonger = task.triesLonger && !session.keys && !session.caller,
      .seed = task.seed,
      .mayUseClock = !session.setup.mustRepeat,
      .scratchFolder = session.setup.scratchFolder,
      .onCorpusChange =
          [&](const std::string &name, std::optional<std::string> bytes) {
            if (bytes)
              loop.checkFully(*bytes);
            send(CorpusChange{name, std::move(bytes)});
          },
      .onLoaded = [&] { loop.endLoading(); },
      .drivers = session.plan.drivers.get(),
      .samples = task.samples,
      .collectOutputs =
          [&] {
            return sandbox::collectOutputs(session.drivers, session.sequence,
                                           session.caller->transcript);
          },
      .chooseWaypoint = loop.waypointChooser()};
  sandbox::runFuzzer(options, std::bind_front(&FuzzLoop::test, &loop));
}

} // namespace invivo::worker
