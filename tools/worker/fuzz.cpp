// A turn of fuzzing.
#include "sandbox/checks/fake_stack.h"
#include "sandbox/fuzzer_bridge.h"
#include "tools/worker/distances.h"
#include "tools/worker/finding_filter.h"
#include "tools/worker/promotion.h"
#include "tools/worker/refusals.h"
#include "tools/worker/self_check.h"
#include "tools/worker/starting_inputs.h"
#include "tools/worker/steering.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"
#include "tools/worker/words.h"

#include <chrono>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::execution;

/// A new leak or a new way to fail nearly always comes with new coverage, so
/// only one in this many other inputs is looked at.
constexpr std::uint64_t closeLookPeriod = 256;
/// Of one place and depth in a turn, beyond those of the captured call.
constexpr unsigned failuresPerSite = 3;

class FuzzLoop {
public:
  FuzzLoop(Session &session, Status &status)
      : session(session), request(session.request), status(status) {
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

  void endLoading() {
    status.loadingRuns = executions;
    status.loadingSeconds = status.seconds.load();
    status.hasLoaded = true;
  }

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input) {
    // Here, not after the run, so that libFuzzer has saved the last input.
    if (isBudgetSpent() || promotion.isDue(executions))
      finishSlice();
    isPartial =
        distances.run(input, status.hasLoaded.load(std::memory_order_relaxed));
    if (filter.mayOnlyBeSlow()) {
      session.clearCounters();
      session.setTimeout(false);
      session.run(input);
      session.setTimeout(true);
    }
    countExecution();
    if (steering)
      steering->read();
    for (const sandbox::Refusal &refusal : execution.refusedCalls())
      countRefusal(refusal);
    if (isUnfinished())
      ++unfinished;
    const bool hasFaulted = execution.ending == Ending::Faulted;
    const bool hangs = hasRunOutOfTime();
    hangCount += hangs ? 1 : 0;
    std::vector<Address> undefined;
    if (const auto places =
            std::span(execution.undefined).first(execution.undefinedCount);
        !places.empty() && filter.hasNew(places))
      undefined.assign(places.begin(), places.end());
    // Tests fail on most inputs, and those are worth as much as any other.
    const bool mayKeep = !(hasFaulted && filter.noteCrash(input)) && !hangs;
    const bool looksCloser = mayKeep && deservesCloserLook(input);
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

  /// For an input that libFuzzer keeps, and so is likely to differ from the
  /// rest.
  void checkFully(std::string_view input) {
    if (std::exchange(sandbox::usesFakeStack, 1) == 0 || isPartial) {
      sandbox::Sandbox::setUntil(request.plan.until);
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
    // Most are superseded within moments, and so need never be stored.
    constexpr unsigned secondsOfPeriod = 2;
    constexpr unsigned runsOfPeriod = 50'000;
    const std::uint64_t now =
        request.mustRepeat
            ? executions / runsOfPeriod
            : static_cast<std::uint64_t>(status.seconds) / secondsOfPeriod;
    if (now != std::exchange(reportedAt, now))
      reportWaypoints(waypoints, false);
  }

  void reportWaypoints(Steering &waypoints, bool isLast) {
    Reply reply{.kind = Reply::Kind::Waypoints,
                .usefulInputs = judge.useful,
                .waypoints = waypoints.report(isLast)};
    reply.waypoints.isComplete = status.hasLoaded;
    send(reply);
  }

  /// For an execution that repeats another, and so is not given more time.
  bool noteCrash(std::string_view input) {
    return filter.mayOnlyBeSlow() || filter.noteCrash(input);
  }

  bool deservesCloserLook(std::string_view input) {
    if (status.hasLoaded.load(std::memory_order_relaxed))
      return executions % closeLookPeriod == 0;
    return (judge.add(input) || input == session.seed()) &&
           (request.isFirstLoading || request.failsAllocations);
  }

  void lookCloser(std::string_view input) {
    filter.noteLeak(input);
    if (request.failsAllocations)
      failAllocations(input);
  }

  void failAllocations(std::string_view input) {
    session.run(input);
    const auto made = sandbox::heap.allocationSites();
    const std::vector<std::uint32_t> sites(made.begin(), made.end());
    const bool failsAll = request.isFirstLoading && input == session.seed() &&
                          !std::exchange(hasFailedCaptured, true);
    // And one more, so that in time every allocation of a loop has its turn.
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
    return filter.wantsNewTurn ||
           (request.yieldsToOthers && hangCount >= mostHangs) ||
           executions >= request.runs ||
           (executions > 0 && elapsed.count() >= request.seconds) ||
           status.shouldStop;
  }

  [[noreturn]] void finishSlice() {
    promotion.announce();
    if (steering)
      reportWaypoints(*steering, true);
    Reply reply{.hasHung = filter.hasHung,
                .unfinished = unfinished,
                .usefulInputs = judge.useful,
                .redundantInputs = judge.redundant,
                .unlisted = filter.unlisted()};
    // Quick code tells fewer inputs apart.
    if (session.quickRuns > 0 || session.tiers.choice == Tiers::Choice::Quick)
      reply.redundantInputs.clear();
    if (filter.reproducer.leaks().leaksUnchanged())
      reply.message =
          fmt::format("leaks are not looked for where a captured call of '{}' "
                      "has one itself",
                      request.plan.function);
    for (const auto &[key, call] : refusedCalls)
      reply.refusedCalls.push_back(call);
    finish(reply);
  }

  Session &session;
  const Request &request;
  Status &status;
  FindingFilter filter{session};
  Promotion promotion{session, status};
  std::optional<Steering> steering;
  /// When the waypoints were last reported, in reporting periods.
  std::uint64_t reportedAt = 0;
  /// By allocation site, how often it has been seen.
  std::map<std::uint32_t, std::uint64_t> failures;
  std::uint64_t sweeps = 0;
  bool hasFailedCaptured = false;
  StartingInputs judge{request.corpusFolders.front(),
                       session.feedback.counters()};
  unsigned hangCount = 0;
  Distances distances{session};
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

void fuzz(Session &session, Status &status) {
  const Request &request = session.request;
  if (auto objection = checkSnapshot(session)) {
    // Quick code is slower, and takes more stack.
    session.insistOnOptimised();
    if (auto &finding = objection->finding;
        finding && !session.caller &&
        !request.knownFindings.contains(finding->id)) {
      finding->input = session.seed();
      send({.kind = Reply::Kind::Found, .finding = std::move(finding)});
    }
    finish({Reply::Kind::Unsuitable, objection->reason});
  }
  std::uint64_t inputCount = 0;
  for (const std::string &folder : request.corpusFolders)
    inputCount += listInputs(folder).size();
  std::vector<std::string> words = wordsOf(session);
  FuzzLoop loop(session, status);
  sandbox::FuzzerOptions options{
      .layout = request.plan.layout,
      .captured = request.captured,
      .corpusFolders = request.corpusFolders,
      .inputCount = inputCount,
      .counters = session.feedback.counters(),
      .dictionary = request.dictionary,
      .words = std::move(words),
      .maxLength = request.maxLength,
      .seed = request.seed,
      .mayUseClock = !request.mustRepeat,
      .scratchFolder = request.scratchFolder,
      .onCorpusChange =
          [&](const std::string &name, std::optional<std::string> bytes) {
            if (bytes)
              loop.checkFully(*bytes);
            send({.kind = Reply::Kind::CorpusChanged,
                  .message = name,
                  .input = std::move(bytes)});
          },
      .onLoaded = [&] { loop.endLoading(); },
      .drivers = request.plan.drivers.get(),
      .samples = request.samples,
      .chooseWaypoint = loop.waypointChooser()};
  sandbox::runFuzzer(options,
                     [&](std::string_view input) { return loop.test(input); });
}

} // namespace invivo::worker
