#include "tools/worker/inspection/inspector.h"

#include "tools/worker/inspection/captured_state.h"

namespace invivo::worker {

using sandbox::Fault;
using Subject = VariedRuns::Subject;

Inspector::Inspector(Session &session, const Inspection &task)
    : session(session), task(task) {
  constexpr std::uint64_t leastNativeChecks = 40'000;
  startInspecting(session);
  session.spared = task.spared;
  session.nativeChecksLeft = leastNativeChecks + task.executions / 4;
}

void Inspector::run(const std::string &input, bool isWhole) {
  const sandbox::Execution &execution = session.run(
      input, {.variation = sandbox::Variation::brief(Subject::Memory)});
  const bool hasDiffered = execution.hasFault(Fault::Uninitialised);
  compared += session.variations.position;
  if (isWhole && (session.variations.isCutShort || hasDiffered))
    session.run(input);
  // The fuzzer has seen any other fault itself.
  const Suspect signs = {.hasFaulted =
                             execution.hasFault(Fault::PoisonedAccess) ||
                             execution.undefined.count > 0,
                         .hasDiffered = hasDiffered,
                         .hasOverflowed = execution.overflows.count > 0};
  if (hasDiffered || (!execution.hasRunOutOfTime() &&
                      (signs.hasFaulted || signs.hasOverflowed)))
    suspects.emplace_back(signs).input = input;
}

void Inspector::runSample(const Status &status) {
  constexpr std::uint64_t mostCompared = 8'000'000;
  compared = 0;
  for (const std::string &input : task.inputs)
    if (!status.shouldStop && compared < mostCompared)
      run(input, false);
}

void Inspector::noteFaults(FindingFilter &filter, const std::string &input) {
  const sandbox::Places places = session.run(input).undefined;
  if (session.execution.hasFault(Fault::PoisonedAccess))
    filter.noteCrash(input);
  filter.noteUndefined(input, places.all());
}

void Inspector::noteUses(FindingFilter &filter, const std::string &input,
                         Subject subject) {
  for (; usesLeft > 0; --usesLeft) {
    VariedRuns varied(session, input);
    const auto finding =
        varied.find(subject, [](const Finding &) { return true; });
    if (!finding)
      return;
    const auto origin = subject == Subject::Memory
                            ? varied.findOrigin()
                            : sandbox::SparedBytes{session.traps.undefined};
    if (!origin)
      return;
    filter.note(*finding, input);
    session.spared.push_back(*origin);
    // One that is new gets a second look, which may lift a doubt.
    if (const auto known = task.knownFindings.lower_bound(finding->id);
        known != task.knownFindings.end() && known->starts_with(finding->id))
      ofKnown.push_back(*origin);
  }
}

std::vector<sandbox::SparedBytes> Inspector::report(const Status &status) && {
  if (suspects.empty())
    return std::move(ofKnown);
  std::ranges::sort(suspects, {}, [](const Suspect &suspect) {
    return std::pair(suspect.input.size(), std::string_view(suspect.input));
  });
  session.nativeChecksLeft = UINT64_MAX;
  const FuzzTask known{.knownFindings = task.knownFindings};
  FindingFilter filter(session, known);
  for (const Suspect &suspect : suspects) {
    if (status.shouldStop)
      break;
    if (suspect.hasFaulted)
      noteFaults(filter, suspect.input);
    if (suspect.hasDiffered)
      noteUses(filter, suspect.input, Subject::Memory);
    if (suspect.hasOverflowed)
      noteUses(filter, suspect.input, Subject::Arithmetic);
  }
  return std::move(ofKnown);
}

} // namespace invivo::worker
