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
      if (again && again->id == finding.id && !again->isDoubtful()) {
        static_cast<Finding &>(finding) = *again;
        finding.nearest = reply.nearest;
        return {};
      }
    }
    if (target.plan.drivers || finding.kind == "timeout")
      break;
  }
  return {};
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
  synthesis::Catalog &catalog =
      state.catalogs[target.image - state.images.data()];
  target.plan.drivers =
      synthesis::driversFor(earlier.plan, {&catalog, target.plan.snapshot})
          .value_or(nullptr);
  return target.plan.drivers != nullptr;
}

/// Marks it as known in the same way as a worker's SequenceFilter does.
void noteSynthesized(State &state, const std::string &id,
                     const Finding &finding) {
  if (finding.kind == "timeout")
    state.knownFindings.insert(hangId(finding.synthesizedCall));
  if (!finding.isDoubtful())
    state.knownFindings.insert(id);
  else
    state.knownFindings.insert(
        {doubtedId(id), doubtedId(finding.synthesizedCall)});
}

bool isListed(const State &state, const Finding &finding) {
  const Summary &summary = state.summary;
  return std::ranges::any_of(!finding.isDoubtful() ? summary.findings
                                                   : summary.doubtful,
                             [&](const SavedFinding &listed) {
                               return listed.ownIds().contains(finding.id);
                             });
}

/// Keeps an ID that the folder or the configuration already uses for this
/// fault. Where one accepted ID stood for several faults, only the first keeps
/// it.
void keepKnownId(State &state, Finding &finding) {
  const Acceptances &accepted = state.options.accepted;
  for (const auto &[id, isShared] : std::vector(finding.aliases)) {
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

/// Tries an inner function's crashing data on the best points that the host
/// calls directly. Returns whether one of them has the same fault, which is
/// then reported there.
Result<bool> recursFromOutside(Runner &runner, const Target &inner,
                               const Finding &finding) {
  const Field &field = inner.plan.layout.front();
  std::vector<FieldValue> values;
  decodeInput(inner.plan.layout, finding.input, inner.captured, values);
  std::size_t tried = 0;
  for (FuzzedPoint &point : runner.state.points) {
    const auto target = std::ranges::find(point.targets, "", &Target::obstacle);
    if (point.readiness != Readiness::Yes || target == point.targets.end() ||
        target->plan.isInner || !field.hasContent() ||
        !target->plan.layout.front().hasContent() || tried++ >= fewPoints)
      continue;
    const auto outer = INVIVO_TRY(replay(runner, point, *target,
                                         values.front().toString(field)))
                           .finding;
    if (!outer || outer->isDoubtful() || outer->kind != finding.kind ||
        outer->function != finding.function)
      continue;
    INVIVO_TRY(confirm(runner, point, *target, *outer));
    return true;
  }
  return false;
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
  if (finding.isConfirmed && target.plan.isInner &&
      INVIVO_TRY(recursFromOutside(runner, target, finding)))
    return {};
  if (isListed(state, finding))
    return {};
  if (!keepsId)
    keepKnownId(state, finding);
  finding.acceptance = finding.acceptanceIn(state.options.accepted);
  finding.point = finding.synthesizedCall.empty() ? target.plan.function
                                                  : finding.synthesizedCall;
  if (target.plan.drivers && finding.isDoubtful())
    ++point.listedDoubts;
  finding.image = target.image->path;
  INVIVO_TRY(state.output->saveFinding(*target.image, target.plan,
                                       target.captured, finding));
  (!finding.isDoubtful() ? state.summary.findings : state.summary.doubtful)
      .push_back(finding);
  INVIVO_TRY(state.output->saveSummary(summarize(state)));
  state.options.onFinding(finding);
  return {};
}

} // namespace

Result<> confirm(Runner &runner, FuzzedPoint &point, Target target,
                 const Finding &found) {
  target.plan.failingAllocation = found.failingAllocation;
  target.plan.soughtFinding = found.id;
  narrow(target, found.input);
  // A doubtful crash is not worth waiting for a large program to be optimised.
  if (target.plan.drivers && found.isDoubtful() && !found.dependsOnTier() &&
      found.mayNeedQuickCode)
    target.plan.isUnoptimised = true;
  ReplayReply reply = INVIVO_TRY(replay(runner, point, target, found.input));
  if (!reply.finding && found.mayNeedQuickCode) {
    if (found.dependsOnTier())
      return {};
    target.plan.isUnoptimised = true;
    reply = INVIVO_TRY(replay(runner, point, target, found.input));
  }
  const auto &again = reply.finding;
  SavedFinding finding{again.value_or(found)};
  finding.isConfirmed = again.has_value();
  // Another input or snapshot may still show this fault with no doubt. Timeouts
  // get no second chance, since each try takes the whole time limit.
  const bool mayYetBeReal = !found.isDoubtful() && found.kind != "timeout" &&
                            (!again || again->isDoubtful());
  // If this worker died, the fault stays unknown, so that another worker
  // reports it again.
  if (!reply.hasDied && !target.plan.drivers)
    runner.state.knownFindings.insert(mayYetBeReal ? doubtedId(found.id)
                                                   : found.id);
  if (!finding.isConfirmed)
    finding.verdict.doubt = "it did not happen again in a fresh process";
  target.plan.soughtFinding = finding.id;
  if (!finding.isDoubtful() && !isListed(runner.state, finding) &&
      !runner.state.isStopping())
    INVIVO_TRY(minimise(runner, point, target, finding));
  if (!reply.hasDied && target.plan.drivers)
    noteSynthesized(runner.state, found.id, finding);
  return record(runner, point, target, std::move(finding));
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
    target.plan.checksUndefined |= earlier.finding.isUndefined();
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
    isInDoubt = (std::exchange(hasTried, true) && isInDoubt) || reply.hasDied;
    if (!again)
      continue;
    // Another input may yet show a doubtful one without its doubt.
    if (!again->isDoubtful())
      state.knownFindings.insert(again->id);
    if (target.plan.drivers)
      noteSynthesized(state, again->id, *again);
    SavedFinding finding{*again};
    finding.isConfirmed = true;
    finding.nearest = nearest;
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
