#include "tools/libinvivo/regression.h"

#include "tools/libinvivo/campaign/schedule_file.h"
#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/refusals.h"
#include "tools/libinvivo/replayer.h"
#include "tools/libinvivo/report_text.h"
#include "tools/libinvivo/summary_file.h"

namespace invivo {
namespace {

using worker::Request;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds notePeriod{3};
/// Of the inputs that go to one worker.
constexpr std::uint64_t mostBytes = 64 * megabyte;

std::vector<Path> foldersIn(const Path &parent) {
  std::vector<Path> folders;
  std::error_code error;
  for (const auto &entry : std::filesystem::directory_iterator(parent, error))
    if (entry.is_directory(error))
      folders.push_back(entry.path());
  std::ranges::sort(folders);
  return folders;
}

Result<std::vector<Path>> imagesFor(const RegressionOptions &options) {
  if (!options.images.empty())
    return options.images;
  std::vector<Path> images;
  std::error_code ignored;
  const auto stored = INVIVO_TRY(campaign::readSchedule(options.folder)).images;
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
  Checker(const RegressionOptions &options, std::vector<Replayer> replayers)
      : options(options), replayers(std::move(replayers)) {}

  Result<Regression> check() && {
    const std::vector<Path> folders = foldersIn(options.folder / "findings");
    for (const Path &folder : folders)
      stored.insert(folder.filename());
    for (const Path &folder : folders)
      INVIVO_TRY(attempt(folder / "input", checkFinding(folder)));
    if (options.runsCorpus)
      for (const Path &corpus : foldersIn(options.folder / "corpus"))
        INVIVO_TRY(attempt(corpus, checkCorpus(corpus)));
    // Its own input no longer shows it, but another does.
    for (const SavedFinding &finding : result.remaining)
      std::erase_if(result.fixed,
                    [&](const auto &one) { return one.id == finding.id; });
    stored.insert(listed.begin(), listed.end());
    for (const std::string &warning :
         findIdleAcceptances(options.replay.accepted, stored))
      options.replay.onNote(warning);
    return std::move(result);
  }

private:
  /// One input's trouble does not hide what the others show.
  Result<> attempt(const Path &input, const Result<> &outcome) {
    if (!outcome && options.replay.isCancelled && options.replay.isCancelled())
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

  void add(const Replayer &replayer, const ReplayResult &replay,
           const worker::Finding &finding) {
    const SavedFinding saved{finding,
                             replay.point,
                             replayer.image.path,
                             replay.input,
                             true,
                             std::nullopt,
                             acceptanceOf(finding, options.replay.accepted)};
    if (listed.insert(finding.id).second)
      (stored.contains(finding.id) ? result.remaining : result.added)
          .push_back(saved);
  }

  /// A clean end shows no fix if a refused call may have turned it aside: one
  /// that the captured code did not meet on its way to the fault.
  static Result<> checkRefusals(const Replayer &replayer,
                                const ReplayResult &replay) {
    if (replay.refusedCalls.empty())
      return {};
    Request captured = replay.request;
    captured.patch = nullptr;
    const worker::Reply before = INVIVO_TRY(replayer.run(captured));
    for (const worker::RefusedCall &call : replay.refusedCalls) {
      const auto isSame = [&](const worker::RefusedCall &old) {
        return old.name == call.name && old.path == call.path;
      };
      if (!before.finding ||
          (std::ranges::none_of(before.refusedCalls, isSame) &&
           (before.finding->isAfterCall || !call.isAfterCall)))
        return fail(
            "it now ends without a fault, but after the {}, which invivo "
            "does not carry out; capture again, or try it natively",
            describeCall(call));
    }
    return {};
  }

  Result<> checkFinding(const Path &folder) {
    const Path input = folder / "input";
    const Plan plan = INVIVO_TRY(planOf(input));
    const Replayer &replayer = replayerFor(plan);
    const ReplayResult replay = INVIVO_TRY(replayer.runInput(input));
    if (replay.isUnfinished)
      return fail("{}; capture again", replay.ending);
    worker::Finding before = readStoredFinding(folder);
    before.failingAllocation = plan.failingAllocation;
    if (auto now = replay.finding) {
      // An edit of the faulty line itself changes the ID.
      const bool isSame =
          now->id == before.id ||
          (!stored.contains(now->id) && now->kind == before.kind &&
           printable(now->function) == before.function);
      // A fix often returns an error that the host is not ready for.
      if (!now->doubt.empty() && (isSame || !now->isHostsFault))
        return fail("it now ends in a doubtful {} in {}, because {}", now->kind,
                    now->function, now->doubt);
      if (isSame) {
        renamed[now->id] = before.id;
        renamed[now->formerId] = before.id;
        now->id = before.id;
      }
      if (now->doubt.empty())
        add(replayer, replay, *now);
      if (isSame)
        return {};
    }
    if (!replay.finding)
      INVIVO_TRY(checkRefusals(replayer, replay));
    result.fixed.push_back(
        {before, plan.function, replayer.image.path, input, true});
    return {};
  }

  Result<> checkCorpus(const Path &corpus) {
    const std::vector<Path> files = worker::listInputs(corpus);
    if (files.empty())
      return {};
    const Plan plan = INVIVO_TRY(planOf(corpus / "any"));
    // What those show is never more than doubtful.
    if (plan.point.localFile == synthesis::inventedMark)
      return {};
    const Replayer &own = replayerFor(plan);
    for (const Replayer &replayer : replayers)
      if (&replayer == &own || (!plan.drivers && replayer.holds(plan)))
        for (const Route &route : INVIVO_TRY(
                 replayer.routesFor({corpus, plan, plan.drivers != nullptr})))
          INVIVO_TRY(screen(replayer, route, files));
    result.corpusInputs += files.size();
    return {};
  }

  Result<> screen(const Replayer &replayer, const Route &route,
                  std::span<const Path> files) {
    while (!files.empty()) {
      if (Clock::now() >= nextNote) {
        nextNote = Clock::now() + notePeriod;
        options.replay.onNote(fmt::format(
            "running {} of '{}' on snapshot {}", counted(files.size(), "input"),
            route.request.plan.function, route.request.plan.snapshot));
      }
      Request request = route.request;
      request.task = Request::Task::Screen;
      request.knownFindings = seen;
      for (std::uint64_t size = 0;
           size < mostBytes && request.inputs.size() < files.size();
           size += request.inputs.back().size())
        request.inputs.push_back(route.encode(INVIVO_TRY(
            readFile(files[request.inputs.size()], worker::maxInputSize))));
      const worker::Reply reply = INVIVO_TRY(replayer.run(request));
      if (reply.kind == worker::Reply::Kind::Unsuitable)
        return fail("{}", reply.message);
      if (reply.unfinished > 0)
        options.replay.onNote(fmt::format(
            "{} of '{}' needed a thread or a function that the snapshot lacks",
            counted(reply.unfinished, "input"), request.plan.function));
      files = files.subspan(reply.cleanInputs);
      if (!reply.finding)
        continue;
      Request single = route.request;
      single.input = request.inputs.at(reply.cleanInputs);
      const ReplayResult replay =
          INVIVO_TRY(replayer.runEach({single}, files.front(), true));
      files = files.subspan(1);
      if (!confirm(replayer, replay, *reply.finding))
        break;
    }
    return {};
  }

  /// Returns whether the other inputs are worth their time.
  bool confirm(const Replayer &replayer, const ReplayResult &replay,
               const worker::Finding &screened) {
    auto finding = replay.finding;
    // Another input may show it without the doubt.
    if (!finding || !finding->doubt.empty()) {
      if (!screened.doubt.empty())
        seen.insert(screened.id);
      return true;
    }
    seen.insert(screened.id);
    if (renamed.contains(finding->id))
      finding->id = renamed.at(finding->id);
    else if (stored.contains(finding->formerId))
      finding->id = finding->formerId;
    add(replayer, replay, *finding);
    if (finding->kind != "timeout")
      return true;
    options.replay.onNote(fmt::format(
        "left out the rest of the corpus of '{}', as an input hangs",
        replay.point));
    return false;
  }

  const RegressionOptions &options;
  const std::vector<Replayer> replayers;
  Regression result;
  Clock::time_point nextNote = Clock::now() + notePeriod;
  /// All of these are IDs.
  std::set<std::string> stored;
  std::set<std::string> listed;
  /// As screening gives them.
  std::set<std::string> seen;
  /// From the new code's to the stored.
  std::map<std::string, std::string> renamed;
};

} // namespace

Result<Regression> checkRegression(const RegressionOptions &options) {
  INVIVO_TRY(readSummary(options.folder));
  const Notify &onNote = options.replay.onNote;
  std::vector<Image> images = INVIVO_TRY(openToRun(
      INVIVO_TRY(imagesFor(options)), {}, options.replay.excluded, onNote));
  // Whoever names an image or a build means just that.
  const std::vector<Path> code =
      options.replay.code.empty() && options.images.empty()
          ? findRebuilt(images, onNote)
          : options.replay.code;
  INVIVO_TRY(takeNewCode(images, code, onNote));
  std::vector<Replayer> replayers;
  replayers.reserve(images.size());
  for (const Image &image : images)
    replayers.push_back(INVIVO_TRY(Replayer::open(options.replay, image)));
  Regression result =
      INVIVO_TRY(Checker(options, std::move(replayers)).check());
  result.code = code;
  return result;
}

} // namespace invivo
