// Runs a folder's findings and corpus again, mostly on newer code.
#include "tools/engine/jobs/jobs.h"

#include "tools/engine/new_code/new_code.h"
#include "tools/engine/store/output_folder.h"
#include "tools/engine/workers/experiments.h"
#include "tools/engine/workers/replayer.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds notePeriod{3};
/// The most bytes of inputs to give one worker.
constexpr std::uint64_t mostBytes = 64 * megabyte;

Result<std::vector<Path>> imagesFor(const JobOptions &options) {
  if (!options.images.empty())
    return options.images;
  std::vector<Path> images;
  std::error_code ignored;
  const auto stored = INVIVO_TRY(readSchedule(options.folder)).images;
  const auto add = [&](const Path &path) {
    if (exists(path, ignored))
      images.push_back(path);
  };
  add(options.folder / "image.ivi");
  for (const auto &[id, path] : stored)
    add(OutputFolder::furtherImage(options.folder, id));
  if (images.empty())
    for (const auto &[id, path] : stored)
      add(path);
  if (images.empty())
    return fail("'{}' holds no image.ivi, and its image has moved; after the "
                "folder, give the image that was fuzzed",
                options.folder.string());
  return images;
}

class Checker {
public:
  Checker(const JobOptions &options, std::vector<Replayer> replayers)
      : options(options), replayers(std::move(replayers)) {}

  Result<Regression> check() && {
    const std::vector<Path> folders = listFolders(options.folder / "findings");
    for (const Path &folder : folders)
      stored.insert(folder.filename());
    for (const Path &folder : folders)
      INVIVO_TRY(attempt(folder / "input", checkFinding(folder)));
    if (options.runsCorpus)
      for (const Path &corpus : listFolders(options.folder / "corpus"))
        INVIVO_TRY(attempt(corpus, checkCorpus(corpus)));
    // A finding is not fixed if another input still shows it.
    for (const SavedFinding &finding : result.remaining)
      std::erase_if(result.fixed,
                    [&](const auto &one) { return one.id == finding.id; });
    stored.insert(listed.begin(), listed.end());
    for (const std::string &warning :
         findIdleAcceptances(options.accepted, stored))
      options.onNote(warning);
    return std::move(result);
  }

private:
  /// Lists an input that cannot be run as undecided, and goes on with the
  /// others.
  Result<> attempt(const Path &input, const Result<> &outcome) {
    if (!outcome && options.isCancelled())
      return outcome;
    if (!outcome)
      result.undecided.push_back({input, outcome.error().message});
    return {};
  }

  Result<Plan> planOf(const Path &input) const {
    if (auto plan = INVIVO_TRY(findPlanFor(input)))
      return std::move(*plan);
    return fail("its plan is missing; restore it, or delete the folder");
  }

  const Replayer &replayerFor(const Plan &plan) const {
    return *std::ranges::max_element(replayers, {}, [&](const Replayer &one) {
      return std::pair(one.image.id == plan.imageId, one.holds(plan));
    });
  }

  void add(SavedFinding finding) {
    finding.acceptance = finding.acceptanceIn(options.accepted);
    if (listed.insert(finding.id).second)
      (stored.contains(finding.id) ? result.remaining : result.added)
          .push_back(std::move(finding));
  }

  /// A clean run proves no fix if a refused system call may have kept it from
  /// the fault. That is so unless the captured code met the same refusal and
  /// still crashed.
  static Result<> checkRefusals(const Replayer &replayer,
                                const Replay &replay) {
    if (replay.refusedCalls.empty())
      return {};
    worker::Setup captured = replay.setup;
    captured.patch = nullptr;
    ReplayReply before =
        INVIVO_TRY(ask(replayer.runner(), captured, replay.task));
    before.refusedCalls =
        refusalsToShow(before.refusedCalls, replayer.image,
                       replayer.image.snapshots[captured.plan.snapshot]);
    for (const RefusedCall &call : replay.refusedCalls) {
      const auto isSame = [&](const RefusedCall &old) {
        return old.name == call.name && old.path == call.path;
      };
      if (!before.finding ||
          (std::ranges::none_of(before.refusedCalls, isSame) &&
           (before.finding->isAfterCall || !call.isAfterCall)))
        return fail(
            "it now ends without a fault, but after the {}, which invivo "
            "does not carry out; capture again, or try it natively",
            call.describe());
    }
    return {};
  }

  Result<> checkFinding(const Path &folder) {
    const Path input = folder / "input";
    const Plan plan = INVIVO_TRY(planOf(input));
    const Replayer &replayer = replayerFor(plan);
    const Replay replay = INVIVO_TRY(replayer.runInput(input));
    if (replay.isUnfinished)
      return fail("{}; capture again", replay.ending);
    SavedFinding before = readStoredFinding(folder);
    before.failingAllocation = plan.failingAllocation;
    if (auto now = replay.finding) {
      // An edit of the faulty line itself changes the ID.
      const bool isSame =
          now->ownIds().contains(before.id) ||
          (!stored.contains(now->id) && now->kind == before.kind &&
           printable(now->function) == before.function);
      // A fix often returns an error that the host is not ready for.
      if (now->isDoubtful() && (isSame || !now->verdict.isHostsFault()))
        return fail("it now ends in a doubtful {} in {}, because {}", now->kind,
                    now->function, now->verdict.doubt);
      if (isSame) {
        for (const std::string &id : now->ownIds())
          renamed[id] = before.id;
        now->id = before.id;
      }
      if (!now->isDoubtful())
        add(*now);
      if (isSame)
        return {};
    }
    if (!replay.finding)
      INVIVO_TRY(checkRefusals(replayer, replay));
    before.point = plan.function;
    before.image = replayer.image.path;
    before.inputFile = input;
    result.fixed.push_back(std::move(before));
    return {};
  }

  Result<> checkCorpus(const Path &corpus) {
    const std::vector<Path> files = listFiles(corpus);
    if (files.empty())
      return {};
    const Plan plan = INVIVO_TRY(planOf(corpus / "any"));
    // Calls on invented objects can only give doubtful crashes.
    if (plan.point.localFile == synthesis::inventedMark)
      return {};
    const Replayer &own = replayerFor(plan);
    for (const Replayer &replayer : replayers)
      if (&replayer == &own || (!plan.drivers && replayer.holds(plan)))
        for (Route &route : INVIVO_TRY(
                 replayer.routesFor({corpus, plan, plan.drivers != nullptr})))
          // Unoptimised code has further checks.
          for (const bool isUnoptimised : {false, true}) {
            route.setup.plan.isUnoptimised = isUnoptimised;
            INVIVO_TRY(runCorpus(replayer, route, files));
          }
    result.corpusInputs += files.size();
    return {};
  }

  Result<> runCorpus(const Replayer &replayer, const Route &route,
                     std::span<const Path> files) {
    while (!files.empty()) {
      if (Clock::now() >= nextNote) {
        nextNote = Clock::now() + notePeriod;
        options.onNote(fmt::format(
            "running {} of '{}' on snapshot {}", counted(files.size(), "input"),
            route.setup.plan.function, route.setup.plan.snapshot));
      }
      worker::RunCorpusTask task{.knownFindings = seen};
      for (std::uint64_t size = 0;
           size < mostBytes && task.inputs.size() < files.size();
           size += task.inputs.back().size())
        task.inputs.push_back(route.encode(
            INVIVO_TRY(readFile(files[task.inputs.size()], maxInputSize))));
      const auto reply = INVIVO_TRY(ask(replayer.runner(), route.setup, task));
      if (!reply.obstacle.empty())
        return fail("{}", reply.obstacle);
      if (reply.unfinished > 0)
        options.onNote(fmt::format(
            "{} of '{}' needed a thread or a function that the snapshot lacks",
            counted(reply.unfinished, "input"), route.setup.plan.function));
      files = files.subspan(reply.cleanInputs);
      if (!reply.finding)
        continue;
      const Replay replay = INVIVO_TRY(
          replayer.runEach({{route.setup}}, {task.inputs.at(reply.cleanInputs)},
                           files.front(), true));
      files = files.subspan(1);
      if (!confirm(replay, *reply.finding))
        break;
    }
    return {};
  }

  /// Returns whether the other inputs are worth their time.
  bool confirm(const ReplayResult &replay, const Finding &first) {
    auto finding = replay.finding;
    // Another input may show it without the doubt.
    if (!finding || finding->isDoubtful()) {
      if (first.isDoubtful())
        seen.insert(first.knownAs());
      return true;
    }
    seen.insert(first.id);
    for (const std::string &id : finding->ownIds())
      if (stored.contains(id) && !stored.contains(finding->id))
        finding->adoptId(id);
    if (renamed.contains(finding->id))
      finding->id = renamed.at(finding->id);
    add(*finding);
    if (finding->kind != "timeout")
      return true;
    options.onNote(fmt::format(
        "left out the rest of the corpus of '{}', as an input hangs",
        replay.point));
    return false;
  }

  const JobOptions &options;
  const std::vector<Replayer> replayers;
  Regression result;
  Clock::time_point nextNote = Clock::now() + notePeriod;
  /// All of these are IDs.
  std::set<std::string> stored;
  std::set<std::string> listed;
  /// The faults that workers need not stop at again.
  std::set<std::string> seen;
  /// Maps a fault's ID in the new code to its stored ID.
  std::map<std::string, std::string> renamed;
};

} // namespace

Result<Regression> checkRegression(const JobOptions &options) {
  INVIVO_TRY(readSummary(options.folder));
  const Notify &onNote = options.onNote;
  std::vector<Image> images = INVIVO_TRY(
      openToRun(INVIVO_TRY(imagesFor(options)), {}, options.exclude, onNote));
  // Rebuilt files are only looked for if the user has named neither an image
  // nor a build.
  const std::vector<Path> code = options.code.empty() && options.images.empty()
                                     ? findRebuilt(images, onNote)
                                     : options.code;
  INVIVO_TRY(takeNewCode(images, code, onNote));
  std::vector<Replayer> replayers;
  replayers.reserve(images.size());
  for (const Image &image : images)
    replayers.push_back(INVIVO_TRY(Replayer::open(options, image)));
  Regression result =
      INVIVO_TRY(Checker(options, std::move(replayers)).check());
  result.code = code;
  return result;
}

} // namespace invivo
