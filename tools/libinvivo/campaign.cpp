#include "tools/libinvivo/campaign.h"

#include "capture/image/cpu.h"
#include "tools/libinvivo/dictionary.h"
#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/support/text.h"

#include <unistd.h>

#include <cmath>
#include <random>
#include <span>

namespace invivo {
namespace {

using worker::Reply;
using worker::Request;

/// libFuzzer's own default.
constexpr std::uint64_t smallestDefaultMaxLength = 4096;
/// A turn, where there is no budget to share out.
constexpr double endlessTurnSeconds = 30;
constexpr double summaryPeriodSeconds = 2;
/// Of those that were discovered. More would each get too little time.
constexpr std::size_t mostRankedPoints = 8;

struct Job {
  Target target;
  /// Index in Summary::points.
  std::size_t point = 0;
  std::vector<std::string> corpusFolders;
  std::uint64_t maxLength = 0;
  bool isUsable = true;
  /// Its share of the budget, against the others'.
  double weight = 1;
  double shortShare = 0;
};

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

Result<> checkCorpusFolder(const std::string &folder) {
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error))
    return fail("the corpus '{}' is not a folder; give a folder with one input "
                "in each file",
                folder);
  if (access(folder.c_str(), R_OK | X_OK) != 0)
    return fileError("read the corpus", folder, errno);
  for (const Path &file : worker::listInputs(folder)) {
    if (access(file.c_str(), R_OK) != 0)
      return fileError("read the input", file, errno);
    if (file_size(file, error) > worker::maxInputSize)
      return fail("'{}' is larger than the limit of {} MB; take it out of the "
                  "corpus",
                  file.string(), worker::maxInputSize / megabyte);
  }
  return {};
}

std::uint64_t mergeLines(worker::Lines &into, const worker::Lines &added) {
  for (const auto &[file, lines] : added)
    into[file].insert(lines.begin(), lines.end());
  std::uint64_t count = 0;
  for (const auto &[file, lines] : into)
    count += lines.size();
  return count;
}

class Campaign {
public:
  Campaign(const CampaignOptions &options, const CampaignObserver &observer,
           const Image &image, const Path &scratch)
      : options(options), observer(observer), image(image), scratch(scratch) {}

  Result<Summary> run() && {
    summary.seed = options.seed.value_or(std::random_device()());
    // Bad input is refused before anything is written.
    INVIVO_TRY(checkCampaign(options));
    INVIVO_TRY(loadDictionary());
    INVIVO_TRY(choosePoints());
    output = INVIVO_TRY(OutputFolder::open(options.output));
    for (const Point &point : points)
      INVIVO_TRY(output.checkPlanOfCorpus(point.plan()));
    for (Point &point : points)
      INVIVO_TRY(addJobs(point));
    INVIVO_TRY(prepareCorpora());
    INVIVO_TRY(fuzzAll());
    if (summary.executions == 0 && summary.findings.empty())
      return nothingExecuted();
    INVIVO_TRY(saveSummary());
    INVIVO_TRY(measureLines());
    INVIVO_TRY(saveSummary());
    return std::move(summary);
  }

private:
  void note(const std::string &text) {
    if (std::ranges::count(summary.notes, text) > 0)
      return;
    summary.notes.push_back(text);
    observer.onNote(text);
  }

  void noteSkipped(const Plan &plan, const std::string &reason) {
    note(fmt::format("skipped a snapshot of '{}': {}", plan.function, reason));
  }

  tl::unexpected<Error> nothingExecuted() const {
    return fail("nothing in '{}' was executed{}", image.path.string(),
                summary.notes.empty() ? "" : ", for the reasons above");
  }

  Result<> loadDictionary() {
    if (options.dictionary.empty())
      return {};
    auto words = INVIVO_TRY(readDictionary(options.dictionary));
    if (const auto tooLong = std::erase_if(words, [](const std::string &word) {
          return word.size() > longestDictionaryWord;
        }))
      note(fmt::format("left out {} of '{}' for being over {} bytes",
                       counted(tooLong, "word"), options.dictionary.string(),
                       longestDictionaryWord));
    dictionary = scratch / "dictionary";
    return writeFile(dictionary, formatDictionary(words));
  }

  Result<> choosePoints() {
    isRanked =
        options.points.empty() && image.sightings.front().role != Role::Named;
    points = INVIVO_TRY(
        findPoints(image, {options.points, options.config, options.constraints,
                           options.limits, isRanked}));
    for (const Point &point : points) {
      std::ranges::for_each(point.notes, [&](const auto &text) { note(text); });
      for (const Target &target : point.targets)
        if (!target.obstacle.empty())
          noteSkipped(target.plan, target.obstacle);
    }
    std::erase_if(points, [](const Point &one) { return !one.canBeFuzzed(); });
    if (points.empty())
      return nothingExecuted();
    if (!isRanked || !options.config.empty() ||
        points.size() <= mostRankedPoints)
      return {};
    std::vector<std::string> names;
    for (const Point &point : std::span(points).subspan(mostRankedPoints))
      names.push_back(point.plan().function);
    note(fmt::format("left out the points below the best {} ({}); choose them "
                     "with --point",
                     mostRankedPoints, joined(names)));
    points.resize(mostRankedPoints);
    return {};
  }

  WorkerObserver whileCompiling(const Plan &plan) const {
    return {[&](worker::Status &status, std::uint64_t) -> Result<> {
      showProgress(Progress::Phase::Compiling, plan, status, 0);
      if (observer.isCancelled())
        return fail("interrupted before anything was executed");
      return {};
    }};
  }

  /// Returns how much of the work goes to the call alone.
  Result<double> settleUntil(const Point &point, Target &target) {
    Plan &plan = target.plan;
    UntilOptions until = options.until;
    until.kind = until.kind ? until.kind : point.until;
    const UntilChoice choice = INVIVO_TRY(chooseUntil(
        until, requestFor(image, target, scratch), whileCompiling(plan)));
    if (choice.finding && !knownFindings.contains(choice.finding->id)) {
      Target wholeRun = target;
      wholeRun.plan.until = {true, options.until.steps};
      INVIVO_TRY(confirm(wholeRun, *choice.finding));
    }
    plan.until = choice.until;
    if (!choice.reason.empty() &&
        announcedUntils.emplace(&point, plan.until.goesOn).second)
      observer.onNote(fmt::format("executions of '{}' {}: {}", plan.function,
                                  describeUntil(plan.until), choice.reason));
    return choice.shortShare;
  }

  /// A guess that one call refutes is wrong for all of the point's.
  Result<> probeGuesses(Point &point, const Target &target) {
    while (std::ranges::any_of(target.plan.layout, &Field::needsProbes)) {
      Request request = requestFor(image, target, scratch);
      request.task = Request::Task::Probe;
      const Reply reply =
          INVIVO_TRY(runWorker(request, whileCompiling(target.plan)));
      if (!reply.finding || point.withdrawn.contains(reply.refuted))
        break;
      note(fmt::format("'{}' of '{}' keeps the host's value: {}", reply.refuted,
                       target.plan.function, reply.finding->doubt));
      if (!knownFindings.contains(reply.finding->id))
        INVIVO_TRY(confirm(target, *reply.finding));
      // With the guess gone, the same fault would be a real one.
      knownFindings.erase(reply.finding->id);
      INVIVO_TRY(withdrawGuess(image, point, reply.refuted));
      if (!target.obstacle.empty())
        noteSkipped(target.plan, target.obstacle);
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
    const std::size_t index = summary.points.size();
    const auto usable = static_cast<double>(
        std::ranges::count(point.targets, "", &Target::obstacle));
    for (const Target &target : point.targets) {
      if (!target.obstacle.empty())
        continue;
      const Plan &plan = target.plan;
      if (summary.points.size() == index) {
        summary.points.push_back(
            {.function = plan.function,
             .corpusFolder = OutputFolder::corpusOf(plan),
             .constraints = describeConstraints(plan.layout)});
        for (const Field &field : plan.layout)
          summary.points.back().fuzzed.push_back(field.name);
      }
      Until &farthest = summary.points.back().until;
      if (plan.until.goesOn &&
          (!farthest.goesOn || plan.until.steps > farthest.steps))
        farthest = plan.until;
      jobs.push_back({.target = target,
                      .point = index,
                      .weight = isRanked ? weightOf(point) / usable : 1,
                      .shortShare = shortShares[&target]});
    }
    return {};
  }

  Result<> prepareCorpora() {
    std::set<std::size_t> prepared;
    for (Job &job : jobs) {
      const Path corpus =
          output.path() / summary.points[job.point].corpusFolder;
      // Tried again, so that a finding is listed for as long as it holds.
      const Path earlier = scratch / fmt::format("findings-{}", job.point);
      if (prepared.insert(job.point).second) {
        Target farthest = job.target;
        farthest.plan.until = summary.points[job.point].until;
        INVIVO_TRY(output.prepareCorpus(farthest));
        INVIVO_TRY(createFolders(earlier));
        for (const std::string &input :
             INVIVO_TRY(output.earlierFindings(job.target)))
          INVIVO_TRY(addInput(earlier, input));
      }
      INVIVO_TRY(addInput(corpus, encodeInput(job.target.captured)));
      job.corpusFolders = {corpus, earlier};
      job.corpusFolders.insert(job.corpusFolders.end(),
                               options.corpusFolders.begin(),
                               options.corpusFolders.end());
      // Absolute, or libFuzzer might take a name for a flag.
      for (std::string &folder : job.corpusFolders)
        folder = std::filesystem::absolute(folder);
    }
    // Once, so that inputs do not grow from turn to turn.
    for (Job &job : jobs)
      job.maxLength = options.maxLength.value_or(
          std::max(smallestDefaultMaxLength, largestInput(job.corpusFolders)));
    return {};
  }

  bool isOver() const {
    return observer.isCancelled() ||
           (options.runs && summary.executions >= *options.runs) ||
           (options.seconds && summary.seconds >= *options.seconds);
  }

  /// Goes round again where a snapshot has left its share unused.
  Result<> fuzzAll() {
    const auto weightFrom = [&](std::size_t first) {
      double sum = 0;
      for (const Job &job : std::span(jobs).subspan(first))
        sum += job.isUsable ? job.weight : 0;
      return sum;
    };
    while (!isOver() && weightFrom(0) > 0)
      for (std::size_t i = 0; i < jobs.size() && !isOver(); ++i)
        if (jobs[i].isUsable)
          INVIVO_TRY(takeTurn(jobs[i],
                              turnRequest(i, jobs[i].weight / weightFrom(i))));
    return {};
  }

  /// `share` is of what is left of the budget.
  Request turnRequest(std::size_t index, double share) {
    const Job &job = jobs[index];
    Request request = requestFor(image, job.target, scratch);
    request.task = Request::Task::Fuzz;
    request.corpusFolders = job.corpusFolders;
    request.dictionary = dictionary;
    request.maxLength = job.maxLength;
    request.shortShare = job.shortShare;
    request.knownFindings = knownFindings;
    // To libFuzzer, 0 means the clock.
    request.seed = (summary.seed + turns++) % INT32_MAX + 1;
    request.runs = UINT64_MAX;
    if (options.runs) {
      const std::uint64_t left = *options.runs - summary.executions;
      request.runs = std::min(left, static_cast<std::uint64_t>(std::ceil(
                                        static_cast<double>(left) * share)));
    }
    request.seconds = std::numeric_limits<double>::infinity();
    if (options.seconds)
      request.seconds = (*options.seconds - summary.seconds) * share;
    else if (!options.runs && jobs.size() > 1)
      request.seconds = endlessTurnSeconds;
    return request;
  }

  void showProgress(Progress::Phase phase, const Plan &plan,
                    const worker::Status &status, std::uint64_t edges) const {
    observer.onProgress({phase, plan.function, status.compiledFiles,
                         image.snapshots[plan.snapshot].files.size(),
                         summary.executions, summary.seconds,
                         summary.findings.size(), edges});
  }

  Result<> takeTurn(Job &job, const Request &request) {
    const double startSeconds = summary.seconds;
    std::uint64_t executions = 0;
    const auto onTick = [&](worker::Status &status,
                            std::uint64_t edges) -> Result<> {
      const std::uint64_t added = status.executions - executions;
      executions += added;
      summary.executions += added;
      summary.points[job.point].executions += added;
      summary.seconds = startSeconds + status.seconds;
      showProgress(status.isRunningCode ? Progress::Phase::Fuzzing
                                        : Progress::Phase::Compiling,
                   request.plan, status, edges);
      status.shouldStop = observer.isCancelled();
      if (status.shouldStop && summary.executions == 0 && !status.isRunningCode)
        return fail("interrupted before anything was executed");
      return summary.seconds - savedAtSeconds < summaryPeriodSeconds
                 ? Result<>()
                 : saveSummary();
    };
    const auto onFinding = [&](const worker::Finding &found) {
      return confirm(job.target, found);
    };
    const auto onCorpusChange = [&](const std::string &name,
                                    const std::optional<std::string> &content) {
      return output.changeCorpus(request.plan, name, content);
    };
    const auto reply = runWorker(request, {onTick, onFinding, onCorpusChange});
    if (!reply)
      return tl::unexpected(reply.error());
    for (const auto &[name, count] : reply->refusedCalls)
      summary.refusedCalls[name] += count;
    summary.unfinished += reply->unfinished;
    if (reply->kind == Reply::Kind::Unsuitable) {
      // One that dies now and then, of a wild write by unchecked code, goes on.
      constexpr std::uint64_t worthRestarting = 1000;
      job.isUsable = executions >= worthRestarting;
      if (job.isUsable)
        note(fmt::format("restarted '{}': {}", request.plan.function,
                         reply->message));
      else
        noteSkipped(request.plan, reply->message);
    }
    return {};
  }

  /// The report comes from a fresh process, as that of `invivo replay` does.
  Result<> confirm(const Target &target, const worker::Finding &found) {
    Request request = requestFor(image, target, scratch);
    request.input = found.input;
    const Reply reply = INVIVO_TRY(runWorker(request, {}));
    SavedFinding finding{reply.finding.value_or(found), target.plan.function};
    finding.isConfirmed = reply.finding.has_value();
    const bool needsGuess =
        finding.doubt != found.doubt &&
        std::ranges::any_of(target.plan.layout, &Field::isGuessedNumber);
    knownFindings.insert(needsGuess ? worker::doubtedId(found.id) : found.id);
    if (!finding.isConfirmed) {
      finding.doubt = "it did not happen again in a fresh process";
      finding.report = printable(fmt::format("{} in {} {}:{}; {}", finding.kind,
                                             finding.function, finding.file,
                                             finding.line, finding.doubt)) +
                       '\n';
    }
    if (finding.isConfirmed && target.plan.isInner &&
        INVIVO_TRY(recursFromOutside(target, finding)))
      return {};
    auto &list = finding.doubt.empty() ? summary.findings : summary.doubtful;
    if (std::ranges::count(list, finding.id, &SavedFinding::id) > 0)
      return {};
    INVIVO_TRY(output.saveFinding(target, finding));
    list.push_back(finding);
    observer.onFinding(finding);
    return saveSummary();
  }

  /// Gives an inner point's data to the points that the host calls, and reports
  /// what they fail on. Returns whether that is the same fault.
  Result<bool> recursFromOutside(const Target &inner,
                                 const worker::Finding &finding) {
    const Field &field = inner.plan.layout.front();
    std::vector<FieldValue> values;
    decodeInput(inner.plan.layout, finding.input, inner.captured, values);
    std::set<std::size_t> tried;
    for (const Job &job : jobs) {
      if (!job.isUsable || job.target.plan.isInner || !field.hasContent() ||
          !job.target.plan.layout.front().hasContent() ||
          !tried.insert(job.point).second)
        continue;
      Request request = requestFor(image, job.target, scratch);
      request.input = values.front().toString(field);
      const auto outer = INVIVO_TRY(runWorker(request, {})).finding;
      if (!outer || !outer->doubt.empty() || outer->kind != finding.kind ||
          outer->function != finding.function)
        continue;
      INVIVO_TRY(confirm(job.target, *outer));
      return true;
    }
    return false;
  }

  Result<> measureLines() {
    worker::LineCoverage lines;
    for (const Job &job : jobs) {
      if (!job.isUsable)
        continue;
      Request request = requestFor(image, job.target, scratch);
      request.task = Request::Task::MeasureLines;
      request.corpusFolders = job.corpusFolders;
      // Not the earlier findings, which may hang.
      request.corpusFolders.erase(request.corpusFolders.begin() + 1);
      const auto onTick = [&](worker::Status &status, std::uint64_t) {
        showProgress(Progress::Phase::MeasuringLines, request.plan, status, 0);
        return Result<>();
      };
      const Reply reply = INVIVO_TRY(runWorker(request, {onTick}));
      if (reply.kind == Reply::Kind::Unsuitable)
        note(fmt::format("did not count the lines of a snapshot of '{}': {}",
                         request.plan.function, reply.message));
      summary.lines = {mergeLines(lines.total, reply.coverage.total),
                       mergeLines(lines.captured, reply.coverage.captured),
                       mergeLines(lines.fuzzed, reply.coverage.fuzzed)};
    }
    return {};
  }

  Result<> saveSummary() {
    savedAtSeconds = summary.seconds;
    for (PointSummary &point : summary.points)
      point.corpus =
          worker::listInputs(output.path() / point.corpusFolder).size();
    return output.saveSummary(summary);
  }

  const CampaignOptions &options;
  const CampaignObserver &observer;
  const Image &image;
  const Path &scratch;
  OutputFolder output;
  std::string dictionary;
  bool isRanked = false;
  std::vector<Point> points;
  std::vector<Job> jobs;
  std::uint64_t turns = 0;
  std::set<std::string> knownFindings;
  std::set<std::pair<const Point *, bool>> announcedUntils;
  Summary summary;
  double savedAtSeconds = 0;
};

} // namespace

Result<> checkCampaign(const CampaignOptions &options) {
  for (const std::string &folder : options.corpusFolders)
    INVIVO_TRY(checkCorpusFolder(folder));
  for (const std::string &text : options.constraints)
    INVIVO_TRY(parseConstraint(text));
  if (!options.dictionary.empty())
    INVIVO_TRY(readDictionary(options.dictionary));
  return {};
}

Result<Summary> runCampaign(const CampaignOptions &options,
                            const CampaignObserver &observer) {
  const Image image = INVIVO_TRY(Image::open(options.image));
  INVIVO_TRY(checkCpu(image));
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  return Campaign(options, observer, image, scratch.path()).run();
}

} // namespace invivo
