#include "tools/libinvivo/campaign/stages.h"
#include "typesys/support/text.h"
#include "typesys/synthesis/sequence.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

Request requestWith(const State &state, const Target &target,
                    const std::string &input) {
  Request request = requestFor(target, state.scratch);
  request.input = input;
  request.findsLeaks = state.options.findsLeaks;
  return request;
}

Result<Reply> replay(Lane &lane, const FuzzedPoint &point, const Target &target,
                     const std::string &input,
                     const std::optional<std::string> &nearest = {}) {
  Request request = requestWith(lane.state, target, input);
  request.nearest = nearest;
  return examine(request, [&](const Request &task) {
    return lane.run(point, target, task);
  });
}

/// Leaves the finding as it is unless a fresh process shows it with less, and
/// with no doubt.
Result<> minimise(Lane &lane, const FuzzedPoint &point, const Target &target,
                  SavedFinding &finding) {
  Request request = requestWith(lane.state, target, finding.input);
  request.task = Request::Task::Minimise;
  request.expectedKind = finding.kind;
  // Weighing each candidate's doubts is slow, and seldom needed.
  for (const bool weighsDoubts : {false, true}) {
    request.weighsDoubts = weighsDoubts;
    const Reply reply = INVIVO_TRY(lane.run(point, target, request));
    if (!reply.input)
      break;
    for (const auto &input : {reply.input, reply.nearest}) {
      const auto again =
          input ? INVIVO_TRY(replay(lane, point, target, *input, reply.nearest))
                      .finding
                : std::nullopt;
      if (again && again->id == finding.id && again->doubt.empty()) {
        static_cast<worker::Finding &>(finding) = *again;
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

/// An earlier finding's, whatever their trial would say now. False if the
/// target cannot have them.
bool takeDrivers(State &state, const EarlierFinding &earlier, Target &target) {
  synthesis::Catalog &catalog =
      state.catalogs[target.image - state.images.data()];
  target.plan.drivers =
      synthesis::driversFor(earlier.plan, {&catalog, target.plan.snapshot})
          .value_or(nullptr);
  return target.plan.drivers != nullptr;
}

/// As a worker's CrashFilter does.
void noteSynthesized(State &state, const std::string &id,
                     const worker::Finding &finding) {
  if (finding.kind == "timeout")
    state.knownFindings.insert(worker::hangId(finding.synthesizedCall));
  if (finding.doubt.empty())
    state.knownFindings.insert(id);
  else
    state.knownFindings.insert(
        {worker::doubtedId(id), worker::doubtedId(finding.synthesizedCall)});
}

bool isListed(const State &state, const worker::Finding &finding) {
  const Summary &summary = state.summary;
  return std::ranges::any_of(
      finding.doubt.empty() ? summary.findings : summary.doubtful,
      [&](const SavedFinding &listed) {
        // One that keeps a stored ID has its own as the former.
        return listed.id == finding.id || listed.formerId == finding.id;
      });
}

/// It is accepted, and no finding of the folder has it.
bool isSharedIdFree(const State &state, const worker::Finding &finding) {
  const auto &accepted = state.options.accepted;
  return finding.doubt.empty() && accepted.contains(finding.sharedId) &&
         !accepted.contains(finding.id) &&
         std::ranges::count(state.summary.findings, finding.sharedId,
                            &SavedFinding::id) == 0 &&
         std::ranges::none_of(state.earlier,
                              [&](const EarlierFinding &earlier) {
                                return earlier.finding.id == finding.sharedId;
                              });
}

/// Gives an inner point's data to the best points that the host calls, and
/// reports what they fail on. Returns whether that is the same fault.
Result<bool> recursFromOutside(Lane &lane, const Target &inner,
                               const worker::Finding &finding) {
  const Field &field = inner.plan.layout.front();
  std::vector<FieldValue> values;
  decodeInput(inner.plan.layout, finding.input, inner.captured, values);
  std::size_t tried = 0;
  for (FuzzedPoint &point : lane.state.points) {
    const auto target = std::ranges::find(point.targets, "", &Target::obstacle);
    if (point.readiness != Readiness::Yes || target == point.targets.end() ||
        target->plan.isInner || !field.hasContent() ||
        !target->plan.layout.front().hasContent() || tried++ >= fewPoints)
      continue;
    const auto outer =
        INVIVO_TRY(replay(lane, point, *target, values.front().toString(field)))
            .finding;
    if (!outer || !outer->doubt.empty() || outer->kind != finding.kind ||
        outer->function != finding.function)
      continue;
    INVIVO_TRY(confirm(lane, point, *target, *outer));
    return true;
  }
  return false;
}

/// It is on disk, and in the summary there, before anyone is told.
Result<> record(Lane &lane, FuzzedPoint &point, const Target &target,
                SavedFinding finding) {
  State &state = lane.state;
  if (finding.isConfirmed && finding.loop) {
    point.hasHung = true;
    state.knownLoops.push_back(*finding.loop);
  }
  if (finding.isConfirmed && finding.repair)
    INVIVO_TRY(repairPoint(state, point, *finding.repair));
  if (finding.isConfirmed && target.plan.isInner &&
      INVIVO_TRY(recursFromOutside(lane, target, finding)))
    return {};
  if (isListed(state, finding))
    return {};
  adoptStoredId(finding, state.output->path() / OutputFolder::listOf(finding) /
                             finding.formerId);
  if (isSharedIdFree(state, finding) &&
      adoptSharedId(finding, finding.sharedId))
    state.note(fmt::format(
        "the accepted ID '{}' stood for several findings, and now only for the "
        "first, "
        "in {} at {}:{}; check that one, and write '{}' in its place",
        finding.id, finding.function, finding.file, finding.line,
        finding.formerId));
  finding.acceptance = acceptanceOf(finding, state.options.accepted);
  finding.point = finding.synthesizedCall.empty() ? target.plan.function
                                                  : finding.synthesizedCall;
  if (target.plan.drivers && !finding.doubt.empty())
    ++point.listedDoubts;
  finding.image = target.image->path;
  INVIVO_TRY(state.output->saveFinding(target, finding));
  (finding.doubt.empty() ? state.summary.findings : state.summary.doubtful)
      .push_back(finding);
  INVIVO_TRY(state.output->saveSummary(summarize(state)));
  state.observer.onFinding(finding);
  return {};
}

} // namespace

Result<> confirm(Lane &lane, FuzzedPoint &point, Target target,
                 const worker::Finding &found) {
  target.plan.failingAllocation = found.failingAllocation;
  target.plan.soughtFinding = found.id;
  narrow(target, found.input);
  // Of a large program, that spares waiting for optimised code.
  if (target.plan.drivers && !found.doubt.empty() && !found.dependsOnTier() &&
      found.mayNeedQuickCode)
    target.plan.isUnoptimised = true;
  Reply reply = INVIVO_TRY(replay(lane, point, target, found.input));
  if (!reply.finding && found.mayNeedQuickCode) {
    if (found.dependsOnTier())
      return {};
    target.plan.isUnoptimised = true;
    reply = INVIVO_TRY(replay(lane, point, target, found.input));
  }
  const auto &again = reply.finding;
  SavedFinding finding{again.value_or(found)};
  finding.isConfirmed = again.has_value();
  // Another input or snapshot may show it without the doubt. Each try of a
  // timeout would take all of that time.
  const bool mayYetBeReal = found.doubt.empty() && found.kind != "timeout" &&
                            (!again || !again->doubt.empty());
  // Another worker may have more luck.
  if (!reply.hasDied && !target.plan.drivers)
    lane.state.knownFindings.insert(mayYetBeReal ? worker::doubtedId(found.id)
                                                 : found.id);
  if (!finding.isConfirmed) {
    finding.doubt = "it did not happen again in a fresh process";
    finding.report = printable(fmt::format("{} in {} {}:{}; {}", finding.kind,
                                           finding.function, finding.file,
                                           finding.line, finding.doubt)) +
                     '\n';
  }
  target.plan.soughtFinding = finding.id;
  if (finding.doubt.empty() && !isListed(lane.state, finding) &&
      !lane.state.isStopping())
    INVIVO_TRY(minimise(lane, point, target, finding));
  if (!reply.hasDied && target.plan.drivers)
    noteSynthesized(lane.state, found.id, finding);
  return record(lane, point, target, std::move(finding));
}

Result<> retry(Lane &lane, EarlierFinding &earlier) {
  State &state = lane.state;
  FuzzedPoint &point =
      *std::ranges::find(state.points, earlier.plan.point,
                         [](const Point &one) { return one.plan().point; });
  const auto isOwn = [&](std::size_t index) {
    const Plan &plan = state.jobs[index].target.plan;
    return plan.imageId == earlier.plan.imageId &&
           plan.snapshot == earlier.plan.snapshot;
  };
  // If no snapshot can try it, nothing says that it is gone.
  bool isInDoubt = true;
  bool hasTried = false;
  const bool hasOwn = std::ranges::any_of(point.jobs, isOwn);
  for (const std::size_t index : point.jobs) {
    Job &job = state.jobs[index];
    if (hasOwn && !isOwn(index))
      continue;
    if (!earlier.plan.drivers)
      INVIVO_TRY(prepareJob(lane, job));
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
    const Reply reply = INVIVO_TRY(
        replay(lane, point, target, reencode(earlier.finding.input), nearest));
    const auto &again = reply.finding;
    isInDoubt = (std::exchange(hasTried, true) && isInDoubt) || reply.hasDied;
    if (!again)
      continue;
    // Another input may yet show a doubtful one without its doubt.
    if (again->doubt.empty())
      state.knownFindings.insert(again->id);
    if (target.plan.drivers)
      noteSynthesized(state, again->id, *again);
    SavedFinding finding{*again};
    finding.isConfirmed = true;
    finding.nearest = nearest;
    target.plan.soughtFinding = finding.id;
    adoptSharedId(finding, earlier.finding.id);
    INVIVO_TRY(record(lane, point, target, std::move(finding)));
    isInDoubt = false;
    // Another snapshot may show it without the doubt.
    if (again->doubt.empty())
      break;
  }
  earlier.isSettled = !isInDoubt;
  return {};
}

} // namespace invivo::campaign
