// Many inputs in one process, to tell which are worth a replay of their own.
#include "tools/triage/judge/reproducer.h"
#include "tools/triage/judge/verdict.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

RunCorpusTask::Answer perform(Session &session, const RunCorpusTask &task,
                              Status & /*status*/) {
  using sandbox::Ending;
  using Subject = VariedRuns::Subject;

  if (session.runsHost())
    session.runUnchanged();
  Reproducer reproducer(session);
  RunCorpusTask::Answer answer;
  for (const std::string &bytes : task.inputs) {
    session.usesFakeStack = 1;
    const sandbox::Execution &execution = session.run(
        bytes,
        {.variation = {session.inspects ? Subject::Memory : Subject::None}});
    const bool isSuspect = execution.ending == Ending::Faulted ||
                           execution.undefined.count > 0 ||
                           (session.inspects && execution.overflows.count > 0);
    answer.unfinished += session.isCutShort() ? 1 : 0;
    // Most inputs are spared the further runs of a whole search.
    MaybeInput input = bytes;
    auto finding = isSuspect || session.inspects
                       ? std::nullopt
                       : reproducer.leaks().find(bytes);
    // The search for leaks leaves other garbage in locals, which can itself
    // bring on a crash.
    if (!finding && (isSuspect || session.execution.ending == Ending::Faulted))
      finding = reproducer.find(input);
    if (finding && !task.knownFindings.contains(finding->id) &&
        !task.knownFindings.contains(finding->knownAs())) {
      answer.finding = std::move(finding);
      break;
    }
    ++answer.cleanInputs;
  }
  return answer;
}

} // namespace invivo::worker
