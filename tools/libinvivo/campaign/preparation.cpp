#include "capture/collector/function_names.h"
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/dictionary.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/support/text.h"

#include <cmath>
#include <span>

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// libFuzzer's own default.
constexpr std::uint64_t smallestDefaultMaxLength = 4096;
/// Of those that were discovered. More would each get too little time.
constexpr std::size_t mostRankedPoints = 8;

/// A weak point is soon exhausted, and what an inner one reaches, an outer one
/// mostly does too.
double weightOf(const Point &point) {
  constexpr double scoreThatDoubles = 6;
  return std::exp2(point.merits.score() / scoreThatDoubles) /
         (point.plan().isInner ? 2 : 1);
}

std::uint64_t largestInput(const std::vector<std::string> &folders) {
  std::uint64_t largest = 0;
  std::error_code ignored;
  for (const std::string &folder : folders)
    for (const Path &file : worker::listInputs(folder))
      largest = std::max<std::uint64_t>(largest, file_size(file, ignored));
  return largest;
}

class Preparation {
public:
  explicit Preparation(State &state) : state(state) {}

  Result<> run() && {
    INVIVO_TRY(loadDictionary());
    INVIVO_TRY(choosePoints());
    state.output = INVIVO_TRY(OutputFolder::open(state.options.output));
    for (const Point &point : points)
      INVIVO_TRY(state.output.checkPlanOfCorpus(point.plan()));
    for (Point &point : points)
      INVIVO_TRY(addJobs(point));
    return prepareCorpora();
  }

private:
  Result<> loadDictionary() {
    if (state.options.dictionary.empty())
      return {};
    auto words = INVIVO_TRY(readDictionary(state.options.dictionary));
    if (const auto tooLong = std::erase_if(words, [](const std::string &word) {
          return word.size() > longestDictionaryWord;
        }))
      state.note(fmt::format("left out {} of '{}' for being over {} bytes",
                             counted(tooLong, "word"),
                             state.options.dictionary.string(),
                             longestDictionaryWord));
    state.dictionary = state.scratch / "dictionary";
    return writeFile(state.dictionary, formatDictionary(words));
  }

  std::string labelOf(const Plan &plan) const {
    const bool isOverloaded =
        std::ranges::any_of(state.image.snapshots, [&](const Snapshot &other) {
          const std::string &name = state.image.pointOf(other).linkageName;
          return name != plan.point.linkageName &&
                 qualifiedName(name) == plan.function;
        });
    return isOverloaded ? demangled(plan.point.linkageName) : plan.function;
  }

  Result<> choosePoints() {
    isRanked = state.options.points.empty() &&
               state.image.sightings.front().role != Role::Named;
    points = INVIVO_TRY(
        findPoints(state.image, {state.options.points, state.options.config,
                                 state.options.constraints,
                                 state.options.limits, isRanked}));
    for (const Point &point : points) {
      std::ranges::for_each(point.notes,
                            [&](const auto &text) { state.note(text); });
      for (const Target &target : point.targets)
        if (!target.obstacle.empty())
          state.noteSkipped(target.plan, target.obstacle);
    }
    std::erase_if(points, [](const Point &one) { return !one.canBeFuzzed(); });
    if (points.empty())
      return state.nothingExecuted();
    if (!isRanked || !state.options.config.empty() ||
        points.size() <= mostRankedPoints)
      return {};
    std::vector<std::string> names;
    for (const Point &point : std::span(points).subspan(mostRankedPoints))
      names.push_back(labelOf(point.plan()));
    state.note(
        fmt::format("left out the points below the best {} ({}); choose them "
                    "with --point",
                    mostRankedPoints, joined(names)));
    points.resize(mostRankedPoints);
    return {};
  }

  WorkerObserver whileCompiling(const Plan &plan) const {
    return {[&](worker::Status &status, std::uint64_t) -> Result<> {
      state.showProgress(Progress::Phase::Compiling, plan, status, 0);
      if (state.observer.isCancelled())
        return fail("interrupted before anything was executed");
      return {};
    }};
  }

  /// Returns how much of the work goes to the call alone.
  Result<double> settleUntil(const Point &point, Target &target) {
    Plan &plan = target.plan;
    UntilOptions until = state.options.until;
    until.kind = until.kind ? until.kind : point.until;
    const UntilChoice choice = INVIVO_TRY(
        chooseUntil(until, requestFor(state.image, target, state.scratch),
                    whileCompiling(plan)));
    if (choice.finding && !state.knownFindings.contains(choice.finding->id)) {
      Target wholeRun = target;
      wholeRun.plan.until = {true, state.options.until.steps};
      INVIVO_TRY(confirm(state, wholeRun, *choice.finding));
    }
    plan.until = choice.until;
    if (!choice.reason.empty() &&
        announcedUntils.emplace(&point, plan.until.goesOn).second)
      state.observer.onNote(
          fmt::format("executions of '{}' {}: {}", plan.function,
                      describeUntil(plan.until), choice.reason));
    return choice.shortShare;
  }

  /// A guess that one call refutes is wrong for all of the point's.
  Result<> probeGuesses(Point &point, const Target &target) {
    while (std::ranges::any_of(target.plan.layout, &Field::needsProbes)) {
      Request request = requestFor(state.image, target, state.scratch);
      request.task = Request::Task::Probe;
      const Reply reply =
          INVIVO_TRY(runWorker(request, whileCompiling(target.plan)));
      if (!reply.finding || point.withdrawn.contains(reply.refuted))
        break;
      state.note(fmt::format("'{}' of '{}' keeps the host's value: {}",
                             reply.refuted, target.plan.function,
                             reply.finding->doubt));
      if (!state.knownFindings.contains(reply.finding->id))
        INVIVO_TRY(confirm(state, target, *reply.finding));
      // With the guess gone, the same fault would be a real one.
      state.knownFindings.erase(reply.finding->id);
      INVIVO_TRY(withdrawGuess(state.image, point, reply.refuted));
      if (!target.obstacle.empty())
        state.noteSkipped(target.plan, target.obstacle);
    }
    return {};
  }

  Result<> addJobs(Point &point) {
    std::map<const Target *, double> shortShares;
    for (Target &target : point.targets)
      if (target.obstacle.empty()) {
        shortShares[&target] = INVIVO_TRY(settleUntil(point, target));
        INVIVO_TRY(probeGuesses(point, target));
      }
    const std::size_t index = state.summary.points.size();
    const auto usable = static_cast<double>(
        std::ranges::count(point.targets, "", &Target::obstacle));
    for (const Target &target : point.targets) {
      if (!target.obstacle.empty())
        continue;
      const Plan &plan = target.plan;
      if (state.summary.points.size() == index) {
        state.summary.points.push_back(
            {.function = plan.function,
             .label = labelOf(plan),
             .corpusFolder = OutputFolder::corpusOf(plan),
             .constraints = describeConstraints(plan.layout)});
        for (const Field &field : plan.layout)
          state.summary.points.back().fuzzed.push_back(field.name);
      }
      Until &farthest = state.summary.points.back().until;
      if (plan.until.goesOn &&
          (!farthest.goesOn || plan.until.steps > farthest.steps))
        farthest = plan.until;
      state.jobs.push_back({.target = target,
                            .point = index,
                            .weight = isRanked ? weightOf(point) / usable : 1,
                            .shortShare = shortShares[&target]});
    }
    return {};
  }

  Result<> prepareCorpora() {
    std::set<std::size_t> prepared;
    for (Job &job : state.jobs) {
      const Path corpus =
          state.output.path() / state.summary.points[job.point].corpusFolder;
      // Tried again, so that a finding is listed for as long as it holds.
      const Path earlier =
          state.scratch / fmt::format("findings-{}", job.point);
      if (prepared.insert(job.point).second) {
        Target farthest = job.target;
        farthest.plan.until = state.summary.points[job.point].until;
        INVIVO_TRY(state.output.prepareCorpus(farthest));
        INVIVO_TRY(createFolders(earlier));
        for (const std::string &input :
             INVIVO_TRY(state.output.earlierFindings(job.target)))
          INVIVO_TRY(addInput(earlier, input));
      }
      INVIVO_TRY(addInput(corpus, encodeInput(job.target.captured)));
      job.corpusFolders = {corpus, earlier};
      job.corpusFolders.insert(job.corpusFolders.end(),
                               state.options.corpusFolders.begin(),
                               state.options.corpusFolders.end());
      // Absolute, or libFuzzer might take a name for a flag.
      for (std::string &folder : job.corpusFolders)
        folder = std::filesystem::absolute(folder);
    }
    // Once, so that inputs do not grow from turn to turn.
    for (Job &job : state.jobs)
      job.maxLength = state.options.maxLength.value_or(
          std::max(smallestDefaultMaxLength, largestInput(job.corpusFolders)));
    return {};
  }

  State &state;
  bool isRanked = false;
  std::vector<Point> points;
  std::set<std::pair<const Point *, bool>> announcedUntils;
};

} // namespace

Result<> prepareJobs(State &state) { return Preparation(state).run(); }

} // namespace invivo::campaign
