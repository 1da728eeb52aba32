#include "tools/engine/jobs/campaign/stages.h"
#include "typesys/support/text.h"
#include "typesys/synthesis/sequence.h"

namespace invivo::campaign {
namespace {

Result<ReplayReply> replay(Runner &runner, const FuzzedPoint &point,
                           const Target &target, const std::string &input,
                           const std::optional<std::string> &nearest = {}) {
  return examine(runner.on(point, target), runner.state.setupFor(target),
                 {input, nearest});
}

/// Replaces the finding only if a fresh process confirms the smaller input,
/// with no doubt.
Result<> minimise(Runner &runner, const FuzzedPoint &point,
                  const Target &target, SavedFinding &finding) {
  worker::Setup setup = runner.state.setupFor(target);
  setup.isKnownHang = finding.kind == "timeout";
  // Weighing each candidate's doubts is slow, and seldom needed.
  for (const bool weighsDoubts : {false, true}) {
    const auto reply =
        INVIVO_TRY(ask(runner.on(point, target), setup,
                       worker::MinimiseTask{finding.input, weighsDoubts}));
    if (!reply.smallest)
      break;
    for (const auto &input : {reply.smallest, reply.nearest}) {
      const auto again =
          input
              ? INVIVO_TRY(replay(runner, point, target, *input, reply.nearest))
                    .finding
              : std::nullopt;
      if (again && again->isSameBug(finding) && !again->isDoubtful()) {
        static_cast<Finding &>(finding) = *again;
        finding.nearest = reply.nearest;
        return {};
      }
    }
    if (finding.kind == "timeout")
      break;
  }
  return {};
}

/// Optimised code may not show what the host has passed to a function that is
/// inlined into it, nor that a pointer was never set.
bool mayHaveHiddenCause(const Target &target, const Finding &finding) {
  return finding.kind == "segv" && !finding.isMemoryError &&
         !finding.isDoubtful() && !target.plan.isUnoptimised;
}

/// A finding's plan has only the drivers that its input calls.
void narrow(Target &target, const std::string &input) {
  if (target.plan.drivers)
    target.plan.drivers = std::make_shared<synthesis::Drivers>(
        synthesis::narrowedTo(*target.plan.drivers, input));
}

/// Gives the target the drivers of an earlier finding, even if they would fail
/// their trial today. False if the snapshot cannot run them.
bool takeDrivers(State &state, const EarlierFinding &earlier, Target &target) {
  synthesis::Catalog &catalog = state.catalogOf(*target.image);
  target.plan.drivers =
      synthesis::driversFor(earlier.plan, {&catalog, target.plan.snapshot})
          .value_or(nullptr);
  return target.plan.drivers != nullptr;
}

/// Marks it as known in the same way as a worker's filter does.
void markKnown(State &state, Finding finding) {
  if (finding.kind == "timeout" && !finding.synthesizedCall.empty())
    state.knownFindings.insert(hangId(finding.synthesizedCall));
  for (const std::string &id :
       finding.isDoubtful() ? Names{finding.id} : finding.ownIds()) {
    finding.id = id;
    state.knownFindings.insert(finding.knownAs());
  }
}

std::vector<SavedFinding> &listFor(State &state, const Finding &finding) {
  return finding.isDoubtful() ? state.summary.doubtful : state.summary.findings;
}

/// Whether its bug is listed, and by a proof that is no weaker.
bool isListed(State &state, const Finding &finding) {
  return std::ranges::any_of(
      listFor(state, finding), [&](const SavedFinding &listed) {
        return finding.isDoubtful() ? listed.ownIds().contains(finding.id)
                                    : listed.isSameBug(finding) &&
                                          (listed.synthesizedCall.empty() ||
                                           !finding.synthesizedCall.empty());
      });
}

/// Keeps an ID that the folder or the configuration already uses for this
/// fault. Where one accepted ID stood for several faults, only the first keeps
/// it.
void keepKnownId(State &state, Finding &finding) {
  const Acceptances &accepted = state.options.accepted;
  for (const auto &[id, isShared, isCause] : std::vector(finding.aliases)) {
    const Path input = Path(OutputFolder::listOf(finding)) / id / "input";
    if (!isShared && isPresent(state.output->path() / input)) {
      finding.adoptId(id);
      return;
    }
    if (!isShared || finding.isDoubtful() || !accepted.contains(id) ||
        accepted.contains(finding.id) ||
        std::ranges::count(state.summary.findings, id, &SavedFinding::id) > 0 ||
        std::ranges::count(state.earlier, id, [](const EarlierFinding &one) {
          return one.finding.id;
        }) > 0)
      continue;
    state.note(fmt::format(
        "the accepted ID '{}' stood for several findings, and now only for the "
        "first, in {} at {}:{}; check that one, and write '{}' in its place",
        id, finding.function, finding.file, finding.line, finding.id));
    finding.adoptId(id);
    return;
  }
}

/// Whether the doubt is one that a run from main would not have.
bool restsOnCall(const Target &target, const Finding &finding) {
  return !target.plan.isOfInputs() && !target.plan.drivers &&
         finding.isDoubtful() &&
         (finding.verdict.isFrom(Verdict::Source::Guess) ||
          finding.verdict.isFrom(Verdict::Source::Invivo));
}

/// Whether its input has a value that this campaign's trials have not kept.
bool dropsObserved(const EarlierFinding &earlier, const Layout &layout) {
  const Layout &stored = earlier.plan.layout;
  bool drops = false;
  splitInput(stored.size(), earlier.finding.input, {},
             [&](std::size_t i, std::string_view /*bytes*/) {
               drops |= i < stored.size() && stored[i].isObserved &&
                        std::ranges::count(layout, stored[i].name,
                                           &Field::name) == 0;
             });
  return drops;
}

/// Gives a listed finding the proof of one from main that is the same bug.
Result<> strengthen(Runner &runner, const FuzzedPoint &point,
                    const Target &target, SavedFinding finding) {
  State &state = runner.state;
  const auto findListed = [&] {
    return std::ranges::find_if(state.summary.findings,
                                std::bind_front(&Finding::isSameBug, &finding));
  };
  if (findListed()->isShownByInput ||
      !state.shownFromMain.insert(findListed()->id).second)
    return {};
  const bool hasScript = state.output->hasReproducer(*findListed());
  // The user may have edited an older script. The host's own leaks would hide a
  // leak.
  const bool mayReplace =
      state.ownReproducers.contains(findListed()->id) && finding.kind != "leak";
  const FolderFiles reproducer = !hasScript || mayReplace
                                     ? prove(runner, point, target, finding)
                                     : FolderFiles();
  SavedFinding &listed = *findListed();
  listed.isShownByInput = true;
  if (!hasScript || !reproducer.empty())
    listed.reproduction = finding.reproduction;
  INVIVO_TRY(state.output->addProof(listed, reproducer));
  return state.output->saveSummary(summarize(state));
}

/// Stores the finding and the summary first, so that a finding which was shown
/// is never lost.
Result<> record(Runner &runner, FuzzedPoint &point, const Target &target,
                SavedFinding finding, bool keepsId = false) {
  State &state = runner.state;
  if (finding.isConfirmed && finding.loop) {
    point.hasHung = true;
    state.knownLoops.push_back(*finding.loop);
  }
  if (finding.isConfirmed && finding.verdict.repair)
    INVIVO_TRY(repairPoint(state, point, *finding.verdict.repair));
  if (finding.isConfirmed &&
      (target.plan.isInner || restsOnCall(target, finding)) &&
      INVIVO_TRY(promote(runner, target, finding)))
    return {};
  std::vector<SavedFinding> &list = listFor(state, finding);
  if (isListed(state, finding)) {
    // The bug may have been accepted under this one of its IDs.
    for (SavedFinding &listed : list)
      if (listed.counts() && listed.isSameBug(finding)) {
        listed.aliases.push_back({finding.id});
        listed.acceptance = listed.acceptanceIn(state.options.accepted);
      }
    return target.plan.isOfInputs() && !finding.isDoubtful() &&
                   !state.isStopping()
               ? strengthen(runner, point, target, std::move(finding))
               : Result<>();
  }
  // A real call takes the place of synthesized ones.
  if (const auto weaker = std::ranges::find_if(
          list, std::bind_front(&Finding::isSameBug, &finding));
      weaker != list.end() && !finding.isDoubtful()) {
    finding.aliases.push_back({std::exchange(finding.id, weaker->id)});
    list.erase(weaker);
  } else if (!keepsId) {
    keepKnownId(state, finding);
    // That may be the ID of one that is listed.
    if (finding.isDoubtful() && isListed(state, finding))
      return {};
  }
  finding.acceptance = finding.acceptanceIn(state.options.accepted);
  finding.point = finding.synthesizedCall.empty() ? target.plan.function
                                                  : finding.synthesizedCall;

  finding.image = target.image->path;
  finding.isShownByInput |= target.plan.isOfInputs();
  INVIVO_TRY(state.output->saveFinding(*target.image, target.plan,
                                       target.captured, finding));
  list.push_back(finding);
  INVIVO_TRY(state.output->saveSummary(summarize(state)));
  if (!finding.isDoubtful() && !state.output->hasReproducer(finding) &&
      !state.isStopping()) {
    const FolderFiles reproducer = prove(runner, point, target, finding);
    // Another job may have put a real call in its place meanwhile.
    const auto listed = std::ranges::find(list, finding.id, &SavedFinding::id);
    if (listed == list.end() ||
        listed->synthesizedCall != finding.synthesizedCall)
      return {};
    finding.acceptance = listed->acceptance;
    *listed = finding;
    state.ownReproducers.insert(finding.id);
    INVIVO_TRY(state.output->addProof(finding, reproducer));
    INVIVO_TRY(state.output->saveSummary(summarize(state)));
  }
  state.options.onFinding(finding);
  return {};
}

} // namespace

bool needsInspection(const Plan &plan, const Finding &finding) {
  return finding.isUninitialised() || finding.kind == "container-overflow" ||
         (finding.isUndefined() && !plan.checksUndefined);
}

Result<> confirm(Runner &runner, FuzzedPoint &point, Target target,
                 const Finding &found) {
  // A sequence says itself which allocation fails.
  target.plan.failingAllocation =
      target.plan.drivers ? 0 : found.failingAllocation;
  target.plan.soughtFinding = found.id;
  target.plan.isUnoptimised |= needsInspection(target.plan, found);
  narrow(target, found.input);
  // The worker has completed a doubtful one of synthesized calls itself.
  if (found.crash) {
    target.plan.isUnoptimised |=
        found.mayNeedQuickCode && !found.dependsOnTier();
    markKnown(runner.state, found);
    return record(runner, point, target, {found});
  }
  ReplayReply reply = INVIVO_TRY(replay(runner, point, target, found.input));
  if (!reply.finding && found.mayNeedQuickCode && !target.plan.isUnoptimised) {
    if (found.dependsOnTier()) {
      ++runner.state.summary
            .passedOver[Verdict::of(Assumption::NotRepeated).rule];
      return {};
    }
    target.plan.isUnoptimised = true;
    reply = INVIVO_TRY(replay(runner, point, target, found.input));
  }
  if (reply.finding && mayHaveHiddenCause(target, *reply.finding)) {
    Target plain = target;
    plain.plan.isUnoptimised = true;
    if (ReplayReply other =
            INVIVO_TRY(replay(runner, point, plain, found.input));
        other.finding && other.finding->isSameBug(*reply.finding) &&
        (other.finding->isUninitialised() ||
         other.finding->verdict.isFrom(Verdict::Source::Host))) {
      reply = std::move(other);
      target = std::move(plain);
    }
  }
  const auto &again = reply.finding;
  SavedFinding finding{again.value_or(found)};
  finding.isConfirmed = again.has_value();
  if (!finding.isConfirmed)
    finding.verdict = Verdict::of(Assumption::NotRepeated);
  // If this worker died, the fault stays unknown, so that another worker
  // reports it again.
  if (!reply.hasDied) {
    markKnown(runner.state, finding);
    // Another input may show it without the doubt. Timeouts get no second
    // chance, since each try takes the whole time limit.
    Finding asFound = found;
    if (found.kind != "timeout" && !found.isDoubtful())
      asFound.verdict = finding.verdict;
    markKnown(runner.state, asFound);
  }
  if (found.id != finding.id && !finding.ownIds().contains(found.id))
    target.plan.soughtFinding = finding.id;
  if (!finding.isDoubtful() &&
      (!isListed(runner.state, finding) || target.plan.isOfInputs()) &&
      !runner.state.isStopping()) {
    INVIVO_TRY(minimise(runner, point, target, finding));
    markKnown(runner.state, finding);
  }
  return record(runner, point, target, std::move(finding));
}

Result<> confirmFuzzed(Runner &runner, FuzzedPoint &point, const Target &target,
                       const Finding &found) {
  State &state = runner.state;
  // Another slice has seen it too. A run from main may prove more.
  if (state.worksAhead() && !target.plan.isOfInputs() &&
      state.knownFindings.contains(found.knownAs()))
    return {};
  // It is tried through those.
  if (target.plan.isInner && !state.isStopping())
    for (FuzzedPoint *outer : mainPoints(state))
      if (const Result<> prepared =
              outer->synthesis ? Result<>() : preparePoint(runner, *outer);
          !prepared && !state.isStopping())
        return prepared;
  return confirm(runner, point, target, found);
}

Result<> retry(Runner &runner, EarlierFinding &earlier) {
  State &state = runner.state;
  FuzzedPoint &point =
      *std::ranges::find(state.points, earlier.plan.point,
                         [](const Point &one) { return one.plan().point; });
  const auto isOwn = [&](std::size_t index) {
    const Plan &plan = state.jobs[index].target.plan;
    return plan.imageId == earlier.plan.imageId &&
           plan.snapshot == earlier.plan.snapshot;
  };
  // The finding stays listed unless some snapshot has run its input to the end.
  bool isInDoubt = true;
  bool hasTried = false;
  const bool hasOwn = std::ranges::any_of(point.jobs, isOwn);
  for (const std::size_t index : point.jobs) {
    Job &job = state.jobs[index];
    if (hasOwn && !isOwn(index))
      continue;
    if (!earlier.plan.drivers)
      INVIVO_TRY(prepareJob(runner, job));
    Target target = job.target;
    if (earlier.plan.drivers ? !takeDrivers(state, earlier, target)
                             : !target.obstacle.empty())
      continue;
    target.plan.checksUndefined = earlier.finding.isUndefined()
                                      ? earlier.plan.checksUndefined
                                      : target.plan.checksUndefined;
    target.plan.isUnoptimised = earlier.plan.isUnoptimised;
    target.plan.soughtFinding = earlier.plan.soughtFinding;
    target.plan.failingAllocation = earlier.plan.failingAllocation;
    const auto reencode = [&](const std::string &input) {
      return reencodeInput(input, earlier.plan.layout, target.plan.layout,
                           target.captured);
    };
    std::optional<std::string> nearest;
    if (earlier.finding.nearest)
      nearest = reencode(*earlier.finding.nearest);
    const ReplayReply reply = INVIVO_TRY(replay(
        runner, point, target, reencode(earlier.finding.input), nearest));
    const auto &again = reply.finding;
    isInDoubt = (std::exchange(hasTried, true) && isInDoubt) || reply.hasDied ||
                dropsObserved(earlier, target.plan.layout);
    if (!again)
      continue;
    markKnown(state, *again);
    SavedFinding finding{*again};
    finding.isConfirmed = true;
    finding.nearest = nearest;
    if (!finding.ownIds().contains(target.plan.soughtFinding))
      target.plan.soughtFinding = finding.id;
    const bool keepsId =
        finding.id == earlier.finding.id || finding.adoptId(earlier.finding.id);
    INVIVO_TRY(record(runner, point, target, std::move(finding), keepsId));
    isInDoubt = false;
    // Another snapshot may show it without the doubt.
    if (!again->isDoubtful())
      break;
  }
  earlier.isSettled = !isInDoubt;
  return {};
}

} // namespace invivo::campaign
