#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/support/text.h"

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// Gives an inner point's data to the points that the host calls, and reports
/// what they fail on. Returns whether that is the same fault.
Result<bool> recursFromOutside(State &state, const Target &inner,
                               const worker::Finding &finding) {
  const Field &field = inner.plan.layout.front();
  std::vector<FieldValue> values;
  decodeInput(inner.plan.layout, finding.input, inner.captured, values);
  std::set<std::size_t> tried;
  for (const Job &job : state.jobs) {
    if (!job.isUsable || job.target.plan.isInner || !field.hasContent() ||
        !job.target.plan.layout.front().hasContent() ||
        !tried.insert(job.point).second)
      continue;
    Request request = requestFor(state.image, job.target, state.scratch);
    request.input = values.front().toString(field);
    const auto outer = INVIVO_TRY(runWorker(request, {})).finding;
    if (!outer || !outer->doubt.empty() || outer->kind != finding.kind ||
        outer->function != finding.function)
      continue;
    INVIVO_TRY(confirm(state, job.target, *outer));
    return true;
  }
  return false;
}

} // namespace

Result<> confirm(State &state, const Target &target,
                 const worker::Finding &found) {
  Request request = requestFor(state.image, target, state.scratch);
  request.input = found.input;
  const Reply reply = INVIVO_TRY(runWorker(request, {}));
  SavedFinding finding{reply.finding.value_or(found), target.plan.function};
  finding.isConfirmed = reply.finding.has_value();
  const bool needsGuess =
      finding.doubt != found.doubt &&
      std::ranges::any_of(target.plan.layout, &Field::isGuessedNumber);
  state.knownFindings.insert(needsGuess ? worker::doubtedId(found.id)
                                        : found.id);
  if (!finding.isConfirmed) {
    finding.doubt = "it did not happen again in a fresh process";
    finding.report = printable(fmt::format("{} in {} {}:{}; {}", finding.kind,
                                           finding.function, finding.file,
                                           finding.line, finding.doubt)) +
                     '\n';
  }
  if (finding.isConfirmed && target.plan.isInner &&
      INVIVO_TRY(recursFromOutside(state, target, finding)))
    return {};
  auto &list =
      finding.doubt.empty() ? state.summary.findings : state.summary.doubtful;
  if (std::ranges::count(list, finding.id, &SavedFinding::id) > 0)
    return {};
  INVIVO_TRY(state.output.saveFinding(target, finding));
  list.push_back(finding);
  state.observer.onFinding(finding);
  return state.saveSummary();
}

} // namespace invivo::campaign
