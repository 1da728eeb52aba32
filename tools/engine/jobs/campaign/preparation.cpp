#include "capture/image/queries/environment.h"
#include "tools/engine/jobs/campaign/stages.h"
#include "typesys/inputs/dialogue.h"
#include "typesys/support/sha1.h"

namespace invivo::campaign {
namespace {

/// libFuzzer's own default.
constexpr std::uint64_t smallestDefaultMaxLength = 4096;
constexpr std::uint64_t roomForCalls = 2048;

std::uint64_t largestInput(const std::vector<std::string> &folders) {
  std::uint64_t largest = 0;
  std::error_code error;
  for (const std::string &folder : folders)
    for (const Path &file : listFiles(folder))
      if (const std::uint64_t size = file_size(file, error); !error)
        largest = std::max(largest, size);
  return largest;
}

/// Nothing unless the seed has data for the target, within its constraints.
std::optional<std::string> inputFor(const Seed &seed, const Target &target) {
  const Layout &layout = target.plan.layout;
  std::vector<std::string> fields = target.captured;
  bool hasData = false;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    const auto argument =
        std::ranges::find(seed, field.name, &SeedArgument::name);
    if (argument == seed.end() || argument->hasContent != field.hasContent() ||
        argument->isExternal != field.isExternal())
      continue;
    fields[i] = argument->bytes;
    hasData |= field.hasContent();
  }
  const std::string input = encodeInput(layout, fields, target.captured);
  std::vector<FieldValue> values;
  decodeInput(layout, input, target.captured, values);
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (layout[i].hasContent() && values[i].toString(layout[i]) != fields[i])
      return std::nullopt;
  return hasData ? std::optional(input) : std::nullopt;
}

/// Warns of environment values in the captured input. Unlike a report, an input
/// cannot be redacted.
void noteSecrets(State &state, const Target &target) {
  const Image &image = *target.image;
  std::set<std::string> names;
  for (const SecretFinder::Copy &copy :
       SecretFinder(image, image.snapshots[target.plan.snapshot])
           .find(encodeInput(target.captured)))
    names.insert(copy.name);
  for (const std::string &name : names)
    state.note(fmt::format("the captured input of '{}' holds the value of {}, "
                           "and so can its corpus and its findings' inputs",
                           target.plan.function, name));
}

bool hasDialogue(const Target &target) {
  return !target.plan.layout.empty() &&
         target.plan.layout.front().kind == Field::Kind::Dialogue;
}

/// Its first field is only settled by a trial that is still to come.
bool awaitsData(const Target &target) {
  return !target.candidates.layout.empty() &&
         (target.plan.layout.empty() ||
          std::ranges::any_of(target.candidates.layout, &Field::hasContent));
}

Result<> addSeed(FuzzedPoint &point, const std::string &input) {
  point.seeds.insert(sha1Of(input));
  INVIVO_TRY(point.corpus.add(input));
  return {};
}

Result<> addCapturedCall(FuzzedPoint &point, const Target &target) {
  INVIVO_TRY(addSeed(point, encodeInput(target.plan.layout, target.captured,
                                        target.captured)));
  // That leaves a run's own files and options unsaid, and its other runs
  // can use them.
  if (target.plan.isOfInputs() && point.targets.size() > 1)
    INVIVO_TRY(addSeed(point, encodeInput(target.captured)));
  // One client is quicker to fuzz than all of them.
  if (hasDialogue(target))
    for (const std::string &steps : splitByPeer(target.captured.front()))
      INVIVO_TRY(addSeed(point, steps));
  return {};
}

Result<> addSeeds(State &state, FuzzedPoint &point) {
  std::vector<const Target *> targets;
  for (const Target &target : point.targets)
    if (target.obstacle.empty() && !awaitsData(target)) {
      targets.push_back(&target);
      INVIVO_TRY(addCapturedCall(point, target));
    }
  if (!targets.empty())
    noteSecrets(state, *targets.front());
  for (const Image &image : state.images) {
    const auto own =
        std::ranges::find(image.seeds, point.plan().point, &PointSeeds::point);
    if (own == image.seeds.end())
      continue;
    for (const Seed &seed : own->seeds)
      for (const Target *target : targets)
        if (const auto input = inputFor(seed, *target)) {
          INVIVO_TRY(addSeed(point, *input));
          break;
        }
  }
  return {};
}

Result<> addExamples(FuzzedPoint &point) {
  for (const std::string &input :
       point.invents ? Texts() : point.synthesis->seeds)
    INVIVO_TRY(point.corpus.add(input));
  for (const Target &target : point.targets)
    for (const synthesis::Driver &driver : target.plan.drivers->all)
      if (driver.isTarget) {
        INVIVO_TRY(point.corpus.add(driver.example));
        for (const std::string &input : driver.crashes)
          INVIVO_TRY(point.corpus.add(input));
      }
  return {};
}

void noteCutInputs(State &state, const FuzzedPoint &point) {
  const std::uint64_t most = state.options.maxLength.value_or(UINT64_MAX);
  const auto note = [&](const std::string &subject, std::uint64_t size) {
    if (size > most)
      state.note(
          fmt::format("--max-len {} cuts {}, of up to {} bytes; raise it, or "
                      "leave it out",
                      most, subject, size));
  };
  note(fmt::format("the captured inputs or the corpus of '{}'",
                   point.plan().function),
       largestInput({point.corpus.path()}));
  for (const Path &folder : state.options.corpusFolders)
    note(fmt::format("inputs in '{}'", folder.string()),
         largestInput({folder}));
}

Result<> openCorpus(Runner &runner, FuzzedPoint &point, const Target &target) {
  State &state = runner.state;
  INVIVO_TRY(state.output->prepareCorpus(target.plan, target.captured));
  point.corpus = {state.output->path() / OutputFolder::corpusOf(target.plan),
                  state.output->stagingFile()};
  if (std::ranges::any_of(point.jobs, [&](std::size_t index) {
        return !state.jobs[index].isOwn;
      }))
    point.inherited = point.corpus.names();
  if (!state.options.exchange.empty())
    point.exchange.emplace(state.options.exchange /
                               point.corpus.path().filename(),
                           state.options.shard);
  INVIVO_TRY(point.synthesis ? addExamples(point) : addSeeds(state, point));
  // Earlier findings' inputs run in every slice, so that a fault which comes
  // back is seen.
  const Path earlier =
      state.scratch / fmt::format("findings-{}", point.jobs[0]);
  INVIVO_TRY(createFolders(earlier));
  for (const std::string &input :
       INVIVO_TRY(state.output->earlierFindings(target.plan, target.captured)))
    INVIVO_TRY(addInput(earlier, input));
  point.inputFolders = {point.corpus.path(), earlier};
  // A sequence holds a sample and the calls around it, so it needs more room
  // than the sample.
  if (point.synthesis) {
    std::uint64_t longest = smallestDefaultMaxLength;
    for (const Texts *all : {&state.samples, &point.synthesis->seeds})
      for (const std::string &bytes : *all)
        longest = std::max<std::uint64_t>(longest, bytes.size());
    point.maxLength = state.options.maxLength.value_or(longest) + roomForCalls;
    return {};
  }
  INVIVO_TRY(addProjectSamples(runner, point, target));
  // Absolute, or libFuzzer might take a name for a flag.
  for (const Path &folder : state.options.corpusFolders)
    point.inputFolders.push_back(std::filesystem::absolute(folder));
  if (state.options.maxLength)
    noteCutInputs(state, point);
  // The limit is fixed here, so that inputs do not grow from slice to slice.
  std::uint64_t longest =
      std::max(smallestDefaultMaxLength, largestInput(point.inputFolders));
  // A starting input leaves out the observed fields, which need room too.
  constexpr std::uint64_t roomForFields = 256;
  for (const Target &one : point.targets)
    if (hasDialogue(one) || !one.candidates.layout.empty() ||
        (one.captured.size() > 1 && one.plan.layout.back().isObserved))
      longest =
          std::max(longest, encodeInput(one.captured).size() +
                                encodeInput(one.candidates.captured).size() +
                                (hasDialogue(one) ? smallestDefaultMaxLength
                                                  : roomForFields));
  point.maxLength = state.options.maxLength.value_or(longest);
  return hasDialogue(target) ? Result<>()
                             : addShorterInputs(runner, point, target);
}

Result<> settleUntil(Runner &runner, Job &job) {
  State &state = runner.state;
  FuzzedPoint &point = job.point;
  Plan &plan = job.target.plan;
  // All that is left once main has returned is to exit.
  if (plan.isOfInputs()) {
    plan.until = {state.options.until.value_or(point.until.value_or(
                      UntilKind::Auto)) == UntilKind::Exit};
    return {};
  }
  const worker::CalibrateTask task{
      .isHurried = !state.options.runs && state.jobs.size() > fewSnapshots,
      .hasSiblings =
          point.targets.size() > 1 ||
          (state.hasDiscoveredPoints() && state.jobs.size() > fewPoints),
      .alsoProbes = point.readiness != Readiness::Yes &&
                    std::ranges::any_of(plan.layout, &Field::needsProbes)};
  const auto choice = INVIVO_TRY(chooseUntil(
      runner.on(point, job.target), state.setupFor(job.target),
      state.options.until ? state.options.until : point.until, task));
  job.hasPassedProbes = choice.hasPassedProbes;
  if (choice.finding && !state.knownFindings.contains(choice.finding->id)) {
    Target wholeRun = job.target;
    wholeRun.plan.until = {true, state.options.maxSteps.value_or(0)};
    INVIVO_TRY(confirm(runner, point, wholeRun, *choice.finding));
  }
  plan.until = choice.until;
  job.shortShare = choice.shortShare;
  // With many points, these notes would drown out the others.
  if (!choice.reason.empty() && state.points.size() <= fewPoints &&
      point.announcedUntils.insert(plan.until.goesOn).second)
    state.options.onNote(fmt::format("executions of '{}' {}: {}", plan.function,
                                     describeUntil(plan.until), choice.reason));
  return {};
}

Result<> savePlan(const State &state, const Target &target,
                  const FuzzedPoint &point) {
  Plan plan = target.plan;
  plan.until = farthestUntil(state, point);
  return state.output->savePlanOfCorpus(plan);
}

/// A guess that fails its probe on one snapshot is withdrawn for all of the
/// point's snapshots, unless their corpus already rests on it.
Result<> probeGuesses(Runner &runner, FuzzedPoint &point, Target &target) {
  State &state = runner.state;
  while (std::ranges::any_of(target.plan.layout, &Field::needsProbes)) {
    worker::Setup setup = state.setupFor(target);
    setup.mustRepeat = state.options.runs.has_value();
    const auto reply =
        INVIVO_TRY(ask(runner.on(point, target), setup, worker::ProbeTask()));
    if (!reply.finding || point.withdrawn.contains(reply.refuted))
      break;
    const std::optional<Repair> &repair = reply.finding->verdict.repair;
    const bool isRepaired = repair &&
                            repair->kind == Repair::Kind::LargerUnits &&
                            std::ranges::count(point.repairs, *repair) == 0;
    const bool isTooLate = !isRepaired && point.readiness == Readiness::Yes;
    if (isTooLate)
      target.obstacle =
          fmt::format("unlike in the others, '{}' cannot change in it: {}",
                      reply.refuted, reply.finding->verdict.doubt);
    else if (!isRepaired)
      state.note(fmt::format("'{}' of '{}' keeps the host's value: {}",
                             reply.refuted, target.plan.function,
                             reply.finding->verdict.doubt));
    if (!state.knownFindings.contains(reply.finding->knownAs()))
      INVIVO_TRY(confirm(runner, point, target, *reply.finding));
    if (isTooLate)
      break;
    INVIVO_TRY(isRepaired ? repairPoint(state, point, *repair)
                          : withdrawGuess(point, reply.refuted));
  }
  return {};
}

/// Chooses how far the first usable snapshot runs, and probes the point's
/// guesses. Returns whether any is still usable.
Result<bool> examineSpeakers(Runner &runner, FuzzedPoint &point) {
  State &state = runner.state;
  INVIVO_TRY(observePoint(runner, point));
  const auto isUsableSpeaker = [&](std::size_t index) {
    const Job &job = state.jobs[index];
    return job.speaksForPoint && job.target.obstacle.empty();
  };
  const auto usable = std::ranges::find_if(point.jobs, isUsableSpeaker);
  if (usable == point.jobs.end())
    return false;
  Job &first = state.jobs[*usable];
  INVIVO_TRY(runner.doOnce(first.readiness,
                           [&] { return settleUntil(runner, first); }));
  for (const std::size_t index : point.jobs) {
    Target &target = state.jobs[index].target;
    // Borrow the first snapshot's bound for now, so that both use the same
    // compiled code.
    target.plan.until = first.target.plan.until;
    if (isUsableSpeaker(index) && !state.jobs[index].hasPassedProbes)
      INVIVO_TRY(probeGuesses(runner, point, target));
  }
  return std::ranges::any_of(point.jobs, isUsableSpeaker);
}

Result<> examineCalls(Runner &runner, FuzzedPoint &point) {
  for (std::size_t count = 1; count <= point.jobs.size(); ++count) {
    runner.state.jobs[point.jobs[count - 1]].speaksForPoint = true;
    if ((count % fewSnapshots == 0 || count == point.jobs.size()) &&
        INVIVO_TRY(examineSpeakers(runner, point)))
      break;
  }
  return {};
}

/// For a snapshot that does not speak for its point.
Result<> examineLater(Runner &runner, Job &job) {
  Target &target = job.target;
  const bool lacksSeed = awaitsData(target);
  if (!target.candidates.layout.empty())
    INVIVO_TRY(observeLater(runner, job.point, target));
  if (target.obstacle.empty())
    INVIVO_TRY(probeGuesses(runner, job.point, target));
  if (!target.obstacle.empty())
    runner.state.setAside(job, target.isVoid ? "" : target.obstacle);
  return lacksSeed && target.obstacle.empty()
             ? addCapturedCall(job.point, target)
             : Result<>();
}

} // namespace

Result<> repairPoint(State &state, FuzzedPoint &point, const Repair &repair) {
  const auto outcome = INVIVO_TRY(addRepair(point, repair));
  if (!outcome)
    return {};
  state.note(fmt::format("repaired a constraint of '{}': {}",
                         point.plan().function, *outcome));
  return point.readiness == Readiness::Yes
             ? savePlan(
                   state,
                   *std::ranges::find(point.targets, "", &Target::obstacle),
                   point)
             : Result<>();
}

std::vector<FuzzedPoint *> mainPoints(State &state) {
  const bool areNamed =
      !state.hasDiscoveredPoints() || !state.options.pointConfigs.empty();
  std::vector<FuzzedPoint *> points;
  for (std::size_t i = 0;
       i < state.points.size() && (areNamed || i < fewPoints); ++i)
    // The whole interface waits for the data that the other points find.
    if (FuzzedPoint &point = state.points[i];
        hasShareOf(state, point) && !point.isWholeInterface())
      points.push_back(&point);
  return points;
}

Result<> preparePoint(Runner &runner, FuzzedPoint &point) {
  State &state = runner.state;
  return runner.doOnce(point.readiness, [&]() -> Result<> {
    INVIVO_TRY(point.synthesis ? tryDrivers(runner, *point.synthesis)
                               : examineCalls(runner, point));
    for (const std::size_t index : point.jobs)
      if (Job &job = state.jobs[index]; !job.target.obstacle.empty())
        state.setAside(job, point.synthesis || job.target.isVoid
                                ? ""
                                : job.target.obstacle);
    const auto usable = std::ranges::find(point.targets, "", &Target::obstacle);
    return usable == point.targets.end() ? Result<>()
                                         : openCorpus(runner, point, *usable);
  });
}

Result<> prepareJob(Runner &runner, Job &job) {
  INVIVO_TRY(preparePoint(runner, job.point));
  return runner.doOnce(job.readiness, [&]() -> Result<> {
    if (!job.target.obstacle.empty() || job.point.synthesis)
      return {};
    if (!job.speaksForPoint)
      INVIVO_TRY(examineLater(runner, job));
    if (!job.target.obstacle.empty())
      return {};
    INVIVO_TRY(settleUntil(runner, job));
    return savePlan(runner.state, job.target, job.point);
  });
}

Until farthestUntil(const State &state, const FuzzedPoint &point) {
  Until farthest;
  for (const std::size_t index : point.jobs) {
    const Job &job = state.jobs[index];
    if (const Until &until = job.target.plan.until;
        until.goesOn && (!farthest.goesOn || until.steps > farthest.steps))
      farthest = until;
  }
  return farthest;
}

} // namespace invivo::campaign
