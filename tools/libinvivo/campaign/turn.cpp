#include "tools/libinvivo/campaign/turn.h"

#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/refusals.h"

#include <gsl/util>

#include <cmath>

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// In lines. New paths through known lines often lead on to new ones.
constexpr double gainOfInput = 0.01;
/// Between the seeds of two shards, as each turn takes the next.
constexpr std::uint64_t turnsOfShard = 1'000'003;

class TurnTaker {
public:
  TurnTaker(Lane &lane, const Schedule::Turn &turn)
      : lane(lane), state(lane.state), turn(turn), job(state.jobs[turn.entry]),
        point(job.point) {}

  Result<Schedule::Outcome> run() && {
    INVIVO_TRY(prepareJob(lane, job));
    if (!state.isUsable(job) || runsLeft(state) == 0 || state.isStopping())
      return Schedule::Outcome();
    const auto start = std::chrono::steady_clock::now();
    const double startsAt = state.summary.seconds;
    INVIVO_TRY(receiveInputs());
    const Request request = makeRequest();
    const Reply reply = INVIVO_TRY(fuzz(request));
    countRefusals(reply);
    state.summary.unfinished += reply.unfinished;
    point.hasHung |= reply.hasHung;
    for (const std::string &id : reply.unlisted) {
      state.unlisted.insert(id);
      state.knownFindings.insert(worker::doubtedId(id));
    }
    if (reply.kind == Reply::Kind::Unsuitable)
      handleLoss(reply);
    else
      job.deaths = 0;
    if (reply.kind == Reply::Kind::Done && !reply.message.empty())
      state.note(reply.message);
    if (executions == 0)
      return Schedule::Outcome();
    const std::uint64_t newLines =
        INVIVO_TRY(measureLines(lane, job, inputsToMeasure(reply, startsAt)));
    prune(reply);
    sendInputs();

    Schedule::Outcome outcome{
        .gain =
            static_cast<double>(newLines) +
            gainOfInput * static_cast<double>(added.size() + addedWaypoints),
        .hasMutated = loading.has_value()};
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    const bool countsRuns = state.options.runs.has_value();
    // One that hangs uses up its turn, in however few runs.
    outcome.work = countsRuns ? std::max(work(), turn.work) : work();
    outcome.overhead = loading.value_or(work());
    // A first turn's rest is mostly compilation, which does not recur.
    if (!countsRuns && state.schedule.entries[turn.entry].spent > 0)
      outcome.overhead += elapsed.count() - seconds;
    return outcome;
  }

private:
  double work() const {
    return state.options.runs ? static_cast<double>(executions) / runsPerUnit
                              : seconds;
  }

  void countRefusals(const Reply &reply) {
    std::map<std::string, std::uint64_t> byName;
    for (const worker::RefusedCall &call :
         withoutTrueAnswers(reply.refusedCalls, job.target.snapshot())) {
      byName[call.name] += call.executions;
      state.summary.addRefusal({call, job.target.plan.function});
    }
    // One execution can make a call on several paths.
    for (const auto &[name, count] : byName)
      state.summary.refusedCalls[name] += std::min(count, executions);
  }

  /// Trouble with the shared folder only costs what it would have brought.
  Result<> receiveInputs() {
    if (!point.exchange)
      return {};
    const Exchange::Delivery delivery = point.exchange->receive(job.target);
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
    // The waypoints that it has found and still holds.
    for (const auto &[domain, held] : ledger.heldBy(job.key))
      std::ranges::set_intersection(held, newWaypoints,
                                    std::inserter(names, names.end()));
    for (const std::string &name : names)
      if (auto input =
              readFile(point.corpus.path() / name, worker::maxInputSize))
        inputs.push_back(std::move(*input));
    if (const auto sent = point.exchange->send(job.target.plan.layout, inputs);
        !sent)
      state.note("other shards miss some inputs: " + sent.error().message);
  }

  /// Drivers can give hundreds, which nobody would read.
  std::uint64_t doubtsLeft() const {
    const std::uint64_t mostDoubts = point.invents ? 8 : 24;
    return mostDoubts - std::min(point.listedDoubts, mostDoubts);
  }

  Request makeRequest() const {
    const CampaignOptions &options = state.options;
    Request request = requestFor(job.target, state.scratch);
    request.task = Request::Task::Fuzz;
    request.corpusFolders = point.inputFolders;
    request.dictionary = state.dictionary;
    request.maxLength = point.maxLength;
    request.waypoints = waypointsFor(state, job);
    // An input has to give the same values each time.
    request.shortShare = state.domains.empty() ? job.shortShare : 0;
    request.knownFindings = state.knownFindings;
    request.knownLoops = state.knownLoops;
    request.hasHung = point.hasHung;
    request.isFirstLoading = !job.hasLoadedOnce;
    request.findsLeaks = options.findsLeaks;
    for (const auto &[id, reason] : options.accepted)
      request.accepted.insert(id);
    request.failsAllocations = options.failsAllocations;
    request.yieldsToOthers = state.jobs.size() > 1 && !point.synthesis;
    if (point.synthesis) {
      request.samples = samplesFor(state, true);
      request.doubtsLeft = doubtsLeft();
    }
    // To libFuzzer, 0 means the clock.
    request.seed =
        (state.summary.seed + turnsOfShard * (options.shard.index - 1) +
         state.stored.turns++) %
            INT32_MAX +
        1;
    const double time =
        options.seconds.value_or(std::numeric_limits<double>::infinity());
    request.optimised = job.optimised;
    request.runs = UINT64_MAX;
    request.seconds = std::min(time - lane.seconds, turn.work);
    if (!options.runs)
      return request;
    request.mustRepeat = true;
    request.optimised = state.hotSources[job.target.image];
    const std::uint64_t evenShare = (*options.runs - 1) / options.jobs + 1;
    request.runs = std::min(
        {runsLeft(state), evenShare,
         std::max<std::uint64_t>(std::llround(turn.work * runsPerUnit), 1)});
    request.seconds = std::min(time - lane.seconds,
                               time * options.jobs /
                                   static_cast<double>(state.schedule.width()));
    return request;
  }

  Result<Reply> fuzz(const Request &request) {
    promised = state.options.runs ? request.runs : 0;
    state.promisedRuns += promised;
    point.corpus.beginReading();
    seenWaypoints = ledger.heldBy(job.key);
    const auto release = gsl::finally([&] {
      state.promisedRuns -= promised;
      if (!loading)
        point.corpus.endReading();
      state.changed.notify_all();
    });
    // A repair changes the job's, but not the worker's.
    const Target target = job.target;
    return lane.runOnce(
        point, target, request,
        {[&](worker::Status &status, std::uint64_t) { return onTick(status); },
         [&](const worker::Finding &found) {
           return confirm(lane, point, target, found);
         },
         [&](const std::string &name,
             const std::optional<std::string> &content) {
           return onCorpusChange(name, content);
         },
         [&](const worker::Sources &sources) {
           hasRunQuickCode = true;
           noteQuickCode(state, job, sources);
         },
         [&](const Reply &reply) { return onWaypoints(reply); }});
  }

  void spend(double more) {
    seconds += more;
    point.seconds += more;
    lane.seconds += more;
    state.summary.seconds += more / state.options.jobs;
  }

  Result<> onTick(worker::Status &status) {
    const std::uint64_t moreRuns = status.executions - executions;
    spend(status.seconds - seconds);
    if (!runningSince && status.isRunningCode)
      runningSince = std::chrono::steady_clock::now();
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

  Result<> onCorpusChange(const std::string &name,
                          const std::optional<std::string> &content) {
    // libFuzzer takes an input back before it gives the shorter one.
    if (!content) {
      superseded = name;
      return {};
    }
    found.try_emplace(name, state.summary.seconds);
    if (INVIVO_TRY(point.corpus.add(*content)))
      added.insert(name);
    ledger.onlyWaypoints.erase(name);
    // It cannot know of other snapshots' needs, so only of this turn's own.
    if (const std::string old = std::exchange(superseded, {});
        added.erase(old) > 0) {
      found.erase(old);
      ledger.release(old, point.corpus);
    }
    return {};
  }

  Result<> onWaypoints(const Reply &reply) {
    for (const std::string &name : reply.usefulInputs)
      ledger.onlyWaypoints.erase(name);
    for (const std::string &input : reply.waypoints.inputs)
      if (std::string name = worker::sha1Of(input);
          !point.corpus.names().contains(name))
        newWaypoints.insert(std::move(name));
    addedWaypoints += INVIVO_TRY(
        ledger.apply(reply.waypoints, job.key, seenWaypoints, point.corpus));
    state.schedule.entries[turn.entry].nearness = nearnessOf(state, job);
    state.hasUnsavedTurns = true;
    return {};
  }

  /// One that dies now and then, of a wild write by unchecked code, goes on.
  void handleLoss(const Reply &reply) {
    constexpr std::uint64_t worthRestarting = 1000;
    constexpr unsigned mostDeaths = 3;
    job.deaths =
        executions >= worthRestarting || !reply.hasDied ? 0 : job.deaths + 1;
    // Or a worker that hangs again and again would stretch --time without end.
    if (reply.hasDied && runningSince)
      spend(std::max(0.0, std::chrono::duration<double>(
                              std::chrono::steady_clock::now() - *runningSince)
                                  .count() -
                              seconds));
    if (state.isStopping() && reply.hasDied)
      return;
    if (reply.hasDied && job.deaths < mostDeaths)
      state.note(fmt::format("restarted '{}': {}", job.target.plan.function,
                             reply.message));
    else
      state.setAside(job, reply.message);
  }

  DatedInputs inputsToMeasure(const Reply &reply, double startsAt) const {
    DatedInputs inputs = found;
    const auto add = [&](const std::string &name) {
      inputs.try_emplace(name, startsAt);
    };
    std::ranges::for_each(reply.usefulInputs, add);
    // What crashes in a changed line has reached it, though no corpus keeps it.
    if (state.options.diff)
      for (const auto *list :
           {&state.summary.findings, &state.summary.doubtful})
        for (const SavedFinding &finding : *list)
          if (finding.point == job.target.plan.function &&
              finding.kind != "timeout")
            add(std::filesystem::absolute(state.output->path() /
                                          finding.inputFile));
    // Of many snapshots, each counts only what it had the time to run.
    if ((loading && !reply.hasDied) || state.jobs.size() > fewSnapshots)
      return inputs;
    std::ranges::for_each(point.corpus.names(), add);
    for (const std::string &folder : state.options.corpusFolders)
      for (const Path &file : worker::listInputs(folder))
        add(std::filesystem::absolute(file));
    return inputs;
  }

  /// What no snapshot of the point has a use for.
  void prune(const Reply &reply) {
    job.redundant = reply.redundantInputs;
    job.useful = reply.usefulInputs;
    Names spare = job.redundant;
    for (const std::size_t index : point.jobs) {
      const Job &other = state.jobs[index];
      // One whose workers died may be of use to the next campaign.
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

  Lane &lane;
  State &state;
  const Schedule::Turn &turn;
  Job &job;
  FuzzedPoint &point;
  WaypointLedger &ledger = point.stored->waypoints;
  WaypointLedger::Seen seenWaypoints;
  std::size_t addedWaypoints = 0;
  Names newWaypoints;
  std::uint64_t executions = 0;
  double seconds = 0;
  std::uint64_t promised = 0;
  /// The work of running the starting inputs, once that is over.
  std::optional<double> loading;
  DatedInputs found;
  /// Of those, the ones that the corpus lacked.
  Names added;
  std::string superseded;
  bool hasRunQuickCode = false;
  /// Since when the worker has run code.
  std::optional<std::chrono::steady_clock::time_point> runningSince;
};

} // namespace

std::uint64_t runsLeft(const State &state) {
  return state.options.runs.value_or(UINT64_MAX) - state.summary.executions -
         state.promisedRuns;
}

Result<Schedule::Outcome> takeTurn(Lane &lane, const Schedule::Turn &turn) {
  return TurnTaker(lane, turn).run();
}

} // namespace invivo::campaign
