#include "tools/libinvivo/campaign/stages.h"
#include "typesys/support/text.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

Result<Reply> replay(Lane &lane, const FuzzedPoint &point, const Target &target,
                     const std::string &input) {
  Request request = requestFor(target, lane.state.scratch);
  request.input = input;
  return lane.run(point, target, request);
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
  point.hasHung |= finding.kind == "timeout" && finding.doubt.empty();
  if (finding.isConfirmed && target.plan.isInner &&
      INVIVO_TRY(recursFromOutside(lane, target, finding)))
    return {};
  auto &list =
      finding.doubt.empty() ? state.summary.findings : state.summary.doubtful;
  if (std::ranges::count(list, finding.id, &SavedFinding::id) > 0)
    return {};
  finding.point = target.plan.function;
  finding.image = target.image->path;
  INVIVO_TRY(state.output->saveFinding(target, finding));
  list.push_back(finding);
  INVIVO_TRY(state.output->saveSummary(summarize(state)));
  state.observer.onFinding(finding);
  return {};
}

} // namespace

Result<> confirm(Lane &lane, FuzzedPoint &point, const Target &target,
                 const worker::Finding &found) {
  const Reply reply = INVIVO_TRY(replay(lane, point, target, found.input));
  const auto &again = reply.finding;
  SavedFinding finding{again.value_or(found)};
  finding.isConfirmed = again.has_value();
  const bool needsGuess =
      finding.doubt != found.doubt &&
      std::ranges::any_of(target.plan.layout, &Field::isGuessedNumber);
  // Another worker may have more luck.
  if (!reply.hasDied)
    lane.state.knownFindings.insert(needsGuess ? worker::doubtedId(found.id)
                                               : found.id);
  if (!finding.isConfirmed) {
    finding.doubt = "it did not happen again in a fresh process";
    finding.report = printable(fmt::format("{} in {} {}:{}; {}", finding.kind,
                                           finding.function, finding.file,
                                           finding.line, finding.doubt)) +
                     '\n';
  }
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
  bool isInDoubt = false;
  const bool hasOwn = std::ranges::any_of(point.jobs, isOwn);
  for (const std::size_t index : point.jobs) {
    Job &job = state.jobs[index];
    const Target &target = job.target;
    if (hasOwn && !isOwn(index))
      continue;
    INVIVO_TRY(prepareJob(lane, job));
    if (!target.obstacle.empty())
      continue;
    const Reply reply = INVIVO_TRY(
        replay(lane, point, target,
               reencodeInput(earlier.finding.input, earlier.plan.layout,
                             target.plan.layout, target.captured)));
    const auto &again = reply.finding;
    isInDoubt |= reply.hasDied;
    if (!again)
      continue;
    // Another input may yet show a doubtful one without its doubt.
    if (again->doubt.empty())
      state.knownFindings.insert(again->id);
    SavedFinding finding{*again};
    finding.isConfirmed = true;
    INVIVO_TRY(record(lane, point, target, std::move(finding)));
    isInDoubt = false;
    break;
  }
  earlier.isSettled = !isInDoubt;
  return {};
}

} // namespace invivo::campaign
