// One worker's time slice of fuzzing on one snapshot.
#include "tools/engine/jobs/campaign/stages.h"

#include "tools/engine/workers/experiments.h"
#include "typesys/support/sha1.h"

#include <gsl/util>

#include <cmath>

namespace invivo::campaign {
namespace {

/// What a new input is worth, in lines. New paths through known lines often
/// lead on to new ones.
constexpr double gainOfInput = 0.01;
/// The gap between two shards' random seeds. Each slice adds one to the seed.
constexpr std::uint64_t slicesOfShard = 1'000'003;

using FuzzReply = Reply<worker::FuzzTask>;

class SliceRun {
public:
  SliceRun(Runner &runner, Lane &lane, const Schedule::Slice &slice)
      : runner(runner), state(runner.state), lane(lane), slice(slice),
        job(state.jobs[slice.entry]), point(job.point) {}

  Result<> run() && {
    ++lane.slices;
    lane.point = &point;
    lane.nextStart = Clock::time_point::max();
    const auto leave = gsl::finally([&] {
      lane.promised = --lane.slices == 0 ? 0 : lane.promised - promisedSeconds;
    });
    const Result<Schedule::Outcome> outcome = fuzzAndStore();
    state.schedule.finish(slice, outcome.value_or(Schedule::Outcome()));
    state.hasUnsavedSlices = true;
    INVIVO_TRY(outcome);
    if (needsCount)
      return defer(runner,
                   [&job = job](Runner &own) { return countSlices(own, job); });
    reweighPoints(state);
    return {};
  }

private:
  Result<Schedule::Outcome> fuzzAndStore() {
    INVIVO_TRY(prepareJob(runner, job));
    if (!state.isUsable(job) || runsLeft(state) == 0 || state.isStopping())
      return Schedule::Outcome();
    start = Clock::now();
    const double startsAt = state.summary.seconds;
    INVIVO_TRY(receiveInputs());
    const std::optional<Path> flows = INVIVO_TRY(gatherFlows(state, job));
    worker::FuzzTask task = makeTask();
    if (flows)
      task.corpusFolders.push_back(*flows);
    const FuzzReply reply = INVIVO_TRY(fuzz(makeSetup(), task));
    if (std::error_code ignored; flows)
      remove_all(*flows, ignored);
    countRefusals(reply);
    state.summary.unfinished += reply.unfinished;
    point.hasHung |= reply.hasHung;
    if (!reply.lessons.empty())
      point.lessons = reply.lessons;
    state.unlisted.insert(reply.unlisted.begin(), reply.unlisted.end());
    for (const auto &[rule, count] : reply.passedOver)
      state.summary.passedOver[rule] += count;
    if (!reply.obstacle.empty())
      handleLoss(reply);
    else
      job.deaths = 0;
    if (!reply.note.empty())
      state.note(reply.note);
    if (executions == 0)
      return Schedule::Outcome();
    for (const Texts &inputs : {reply.suspects, reply.picks})
      std::ranges::copy(inputs, std::back_inserter(job.inspection.inputs));
    job.hasSuspects |= !reply.suspects.empty();
    job.inspection.executions += executions;
    const Schedule::Entry &entry = state.schedule.entries[slice.entry];
    // With --runs, a slice that ended early on hangs is charged in full.
    Schedule::Outcome outcome{
        .work = state.options.runs ? std::max(work(), slice.work) : work(),
        .overhead = loading.value_or(work()),
        .wasTooSlow = hasRunQuickCode && executions < 100};
    // Time outside fuzzing counts as overhead, except in a first slice, where
    // it is mostly compilation.
    if (!state.options.runs && entry.spent > 0)
      outcome.overhead += secondsSince(start) - seconds;

    needsCount = !job.uncounted;
    auto &[inputs, yield] =
        job.uncounted ? *job.uncounted
                      : job.uncounted.emplace(
                            Job::Uncounted{{}, {.isFirst = entry.slices == 0}});
    inputs.merge(inputsToMeasure(reply, startsAt));
    yield.work += outcome.work;
    yield.gain +=
        gainOfInput * static_cast<double>(added.size() + addedWaypoints);
    yield.hasMutated = loading.has_value();
    prune(reply);
    sendInputs();
    return outcome;
  }

  double work() const {
    return state.options.runs ? static_cast<double>(executions) / runsPerUnit
                              : seconds;
  }

  void countRefusals(const FuzzReply &reply) {
    std::map<std::string, std::uint64_t> byName;
    for (RefusedCall &call : refusalsToShow(
             reply.refusedCalls, *job.target.image, job.target.snapshot())) {
      byName[call.name] += call.executions;
      call.point = job.target.plan.function;
      state.summary.addRefusal(call);
    }
    // One execution can make a call on several paths.
    for (const auto &[name, count] : byName)
      state.summary.refusedCalls[name] += std::min(count, executions);
  }

  /// A problem with the shared folder loses those inputs, but does not end the
  /// campaign.
  Result<> receiveInputs() {
    if (!point.exchange)
      return {};
    const Exchange::Delivery delivery =
        point.exchange->receive(job.target.plan.layout, job.target.captured);
    for (const std::string &problem : delivery.problems)
      state.note(problem);
    for (const std::string &input : delivery.inputs)
      if (input.size() <= point.maxLength)
        INVIVO_TRY(point.corpus.add(input));
    return {};
  }

  void sendInputs() {
    if (!point.exchange)
      return;
    std::vector<std::string> inputs;
    Names names = added;
    // Also send the waypoints that this slice has found and that are not yet
    // superseded.
    for (const auto &[domain, held] : ledger.heldBy(job.key))
      std::ranges::set_intersection(held, newWaypoints,
                                    std::inserter(names, names.end()));
    for (const std::string &name : names)
      if (auto input = readFile(point.corpus.path() / name, maxInputSize))
        inputs.push_back(std::move(*input));
    if (const auto sent = point.exchange->send(job.target.plan.layout, inputs);
        !sent)
      state.note("other shards miss some inputs: " + sent.error().message);
  }

  worker::Setup makeSetup() const {
    worker::Setup setup = state.setupFor(job.target);
    setup.waypoints = waypointsFor(state, job);
    for (const auto &[id, reason] : state.options.accepted)
      setup.accepted.insert(id);
    setup.mustRepeat = state.options.runs.has_value();
    setup.optimised =
        setup.mustRepeat ? state.hotSources[job.target.image] : job.optimised;
    return setup;
  }

  worker::FuzzTask makeTask() const {
    const JobOptions &options = state.options;
    const double time = state.secondsOfLane();
    worker::FuzzTask task{
        .corpusFolders = point.inputFolders,
        .dictionary = state.dictionary,
        .maxLength = point.maxLength,
        .triesLonger = !options.maxLength,
        // Never 0, which makes libFuzzer seed itself from the clock.
        .seed = static_cast<std::uint32_t>(
            (state.summary.seed + slicesOfShard * (options.shard - 1) +
             state.stored.slices++) %
                INT32_MAX +
            1),
        .seconds = std::min(time - lane.seconds - lane.promised, slice.work),
        // With domains, an input has to give the same values each time.
        .shortShare = state.domains.empty() ? job.shortShare : 0,
        .knownFindings = state.knownFindings,
        .knownLoops = state.knownLoops,
        .hasHung = point.hasHung,
        .isFirstLoading = !job.hasLoadedOnce,
        .yieldsToOthers = state.jobs.size() > 1 && !point.synthesis,
        .samples = point.synthesis ? samplesFor(state, true) : Texts(),
        .lessons = point.lessons};
    if (job.target.plan.isOfInputs())
      adaptToMain(task);
    if (!options.runs)
      return task;
    const std::uint64_t evenShare = (*options.runs - 1) / options.jobs + 1;
    task.runs = std::min(
        {runsLeft(state), evenShare,
         std::max<std::uint64_t>(std::llround(slice.work * runsPerUnit), 1)});
    task.seconds = std::min(time - lane.seconds,
                            time * static_cast<double>(options.jobs) /
                                static_cast<double>(state.schedule.width()));
    return task;
  }

  void adaptToMain(worker::FuzzTask &task) const {
    // Waiting for a hang is left to the calls, unless there is time to spare.
    constexpr double timeoutsInSlice = 4;
    task.awaitsHang =
        !point.hasHung &&
        (slice.work >=
             timeoutsInSlice * job.target.plan.limits.timeoutSeconds ||
         std::ranges::all_of(state.jobs, [&](const Job &other) {
           return other.target.plan.isOfInputs() || !state.isUsable(other);
         }));
    // It can give these a stronger proof.
    for (const SavedFinding &finding : state.summary.findings)
      if (!finding.isShownByInput && !finding.dependsOnTier() &&
          !state.shownFromMain.contains(finding.id))
        task.knownFindings.erase(finding.id);
  }

  Result<FuzzReply> fuzz(const worker::Setup &setup,
                         const worker::FuzzTask &task) {
    promised = state.options.runs ? task.runs : 0;
    state.promisedRuns += promised;
    promisedSeconds = state.worksAhead() ? task.seconds : 0;
    lane.promised += promisedSeconds;
    point.corpus.beginReading();
    seenWaypoints = ledger.heldBy(job.key);
    const auto release = gsl::finally([&] {
      state.promisedRuns -= promised;
      if (!loading)
        point.corpus.endReading();
      state.changed.notify_all();
    });
    // A copy, since a repair may change the job's target while this worker
    // still runs the old one.
    const Target target = job.target;
    const WorkerObserver observer{
        [&](worker::Status &status, std::uint64_t) { return onTick(status); },
        [&](const worker::Event &event) {
          return std::visit([&](const auto &one) { return take(one, target); },
                            event);
        }};
    return ask(runner.once(point, target, observer), setup, task);
  }

  Result<> take(const Finding &finding, const Target &target) {
    ++point.awaitedVerdicts;
    return defer(
        runner, [&point = point, target, finding](Runner &own) -> Result<> {
          const auto settle = gsl::finally([&] { --point.awaitedVerdicts; });
          return confirmFuzzed(own, point, target, finding);
        });
  }

  Result<> take(const worker::RanQuickCode &code, const Target & /*target*/) {
    hasRunQuickCode = true;
    noteQuickCode(state, job, code.sources);
    return {};
  }

  void spend(double more) {
    seconds += more;
    point.seconds += more;
    lane.seconds += more;
    const double kept = std::min(promisedSeconds, more);
    promisedSeconds -= kept;
    lane.promised -= kept;
    state.summary.seconds += more / state.options.jobs;
  }

  /// The next worker likely takes as long to start as this one has, unless that
  /// was spent compiling.
  void planNextStart() {
    constexpr double longestStart = 0.5;
    if (seconds == 0 || lane.serial != serial)
      return;
    const double lead = std::min(secondsSince(start) - seconds, longestStart);
    const bool isFirst = lane.nextStart == Clock::time_point::max();
    lane.nextStart = Clock::now() +
                     std::chrono::duration_cast<Clock::duration>(
                         std::chrono::duration<double>(promisedSeconds - lead));
    if (isFirst)
      state.changed.notify_all();
  }

  Result<> onTick(worker::Status &status) {
    const std::uint64_t moreRuns = status.executions - executions;
    spend(status.seconds - seconds);
    planNextStart();
    if (!runningSince && status.isRunningCode)
      runningSince = Clock::now();
    executions += moreRuns;
    point.executions += moreRuns;
    state.summary.executions += moreRuns;
    const std::uint64_t kept = std::min(promised, moreRuns);
    promised -= kept;
    state.promisedRuns -= kept;
    if (!loading && status.hasLoaded) {
      loading = state.options.runs
                    ? static_cast<double>(status.loadingRuns) / runsPerUnit
                    : status.loadingSeconds.load();
      point.corpus.endReading();
      job.hasLoadedOnce = true;
    }
    status.hasBetterCode = hasRunQuickCode && state.optimisations.empty();
    status.shouldStop = state.isStopping();
    if (state.failure || (status.shouldStop && !status.isRunningCode))
      return interrupted();
    return {};
  }

  Result<> take(const worker::CorpusChange &change, const Target & /*target*/) {
    const auto &[name, content] = change;
    // To replace an input, libFuzzer first removes it and then adds the shorter
    // one.
    if (!content) {
      superseded = name;
      return {};
    }
    found.try_emplace(name, state.summary.seconds);
    if (INVIVO_TRY(point.corpus.add(*content)))
      added.insert(name);
    ledger.onlyWaypoints.erase(name);
    // Other snapshots may need an older input, so only this slice's own can go.
    if (const std::string old = std::exchange(superseded, {});
        added.erase(old) > 0) {
      found.erase(old);
      if (ledger.isHeld(old))
        ledger.onlyWaypoints.insert(old);
      else
        point.corpus.remove(old);
    }
    return {};
  }

  Result<> take(const worker::WaypointReport &report,
                const Target & /*target*/) {
    for (const std::string &name : report.usefulInputs)
      ledger.onlyWaypoints.erase(name);
    for (const std::string &input : report.inputs)
      if (std::string name = sha1Of(input);
          !point.corpus.names().contains(name))
        newWaypoints.insert(std::move(name));
    addedWaypoints += INVIVO_TRY(
        storeWaypoints(report, job.key, seenWaypoints, ledger, point.corpus));
    state.schedule.entries[slice.entry].nearness = nearnessOf(state, job);
    state.hasUnsavedSlices = true;
    return {};
  }

  /// A wild write in unchecked code can kill a worker, so a snapshot is only
  /// set aside if its workers keep dying early.
  void handleLoss(const FuzzReply &reply) {
    constexpr std::uint64_t worthRestarting = 1000;
    constexpr unsigned mostDeaths = 3;
    job.deaths =
        executions >= worthRestarting || !reply.hasDied ? 0 : job.deaths + 1;
    // A dead worker's time is charged, or repeated hangs would stretch --time
    // without end.
    if (reply.hasDied && runningSince)
      spend(std::max(0.0, secondsSince(*runningSince) - seconds));
    if (state.isStopping() && reply.hasDied)
      return;
    if (reply.hasDied && job.deaths < mostDeaths)
      state.note(fmt::format("restarted '{}': {}", job.target.plan.function,
                             reply.obstacle));
    else
      state.setAside(job, reply.obstacle);
  }

  DatedInputs inputsToMeasure(const FuzzReply &reply, double startsAt) const {
    DatedInputs inputs = found;
    const auto add = [&](const std::string &name) {
      inputs.try_emplace(name, startsAt);
    };
    std::ranges::for_each(reply.usefulInputs, add);
    // No corpus keeps a crashing input, but the changed lines that it reached
    // still count.
    if (state.options.change)
      for (const auto *list :
           {&state.summary.findings, &state.summary.doubtful})
        for (const SavedFinding &finding : *list)
          if (finding.point == job.target.plan.function &&
              finding.kind != "timeout")
            add(std::filesystem::absolute(state.output->path() /
                                          finding.inputFile));
    // If the worker did not run the whole corpus, measure all of it anyway,
    // unless there are too many snapshots for that.
    if ((loading && !reply.hasDied) || state.jobs.size() > fewSnapshots)
      return inputs;
    std::ranges::for_each(point.corpus.names(), add);
    for (const Path &folder : state.options.corpusFolders)
      for (const Path &file : listFiles(folder))
        add(std::filesystem::absolute(file));
    return inputs;
  }

  /// Deletes the inputs that are redundant for every snapshot of the point.
  void prune(const FuzzReply &reply) {
    job.redundant = reply.redundantInputs;
    job.useful = reply.usefulInputs;
    Names spare = job.redundant;
    for (const std::size_t index : point.jobs) {
      const Job &other = state.jobs[index];
      // A snapshot whose workers died still has a say, as the next campaign may
      // fuzz it.
      if (!state.schedule.entries[index].isUsable && other.deaths == 0)
        continue;
      if (!std::ranges::includes(point.corpus.names(), other.useful))
        return;
      std::erase_if(spare, [&](const std::string &name) {
        return !other.redundant.contains(name);
      });
    }
    std::erase_if(spare, [&](const std::string &name) {
      return ledger.isHeld(name) || point.inherited.contains(name);
    });
    point.corpus.prune(spare);
  }

  Runner &runner;
  State &state;
  Lane &lane;
  const std::uint64_t serial = ++lane.serial;
  const Schedule::Slice &slice;
  Job &job;
  FuzzedPoint &point;
  WaypointLedger &ledger = point.stored->waypoints;
  WaypointLedger::ByDomain seenWaypoints;
  std::size_t addedWaypoints = 0;
  Names newWaypoints;
  std::uint64_t executions = 0;
  double seconds = 0;
  std::uint64_t promised = 0;
  double promisedSeconds = 0;
  Clock::time_point start;
  /// No count of the job's lines is waiting yet.
  bool needsCount = false;
  /// The work of running the starting inputs, once that is over.
  std::optional<double> loading;
  DatedInputs found;
  /// The inputs in `found` that the corpus did not have.
  Names added;
  std::string superseded;
  bool hasRunQuickCode = false;
  /// Since when the worker has run code.
  std::optional<Clock::time_point> runningSince;
};

} // namespace

std::uint64_t runsLeft(const State &state) {
  return state.options.runs.value_or(UINT64_MAX) - state.summary.executions -
         state.promisedRuns;
}

Result<> runSlice(Runner &runner, Lane &lane, const Schedule::Slice &slice) {
  return SliceRun(runner, lane, slice).run();
}

} // namespace invivo::campaign
