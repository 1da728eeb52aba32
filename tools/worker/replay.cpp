// Runs one input, and completes any finding.
#include "tools/triage/judge/verdict.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

ReplayTask::Answer perform(Session &session, const ReplayTask &task,
                           Status & /*status*/) {
  using sandbox::Ending;
  const sandbox::Execution &execution = session.execution;
  MaybeInput input = task.input;
  session.keepsOutput = !input;
  session.mayRepeatHangs = true;
  // The judge compares what the host does with the unchanged run.
  if (input && session.runsHost())
    session.runUnchanged();
  Reproducer reproducer(session);
  ReplayTask::Answer answer{reproducer.find(input)};
  std::ranges::transform(execution.refusedCalls(),
                         std::back_inserter(answer.refusedCalls),
                         describeRefusal);
  if (session.keepsOutput) {
    sandbox::Writings writings = sandbox::collectWritings();
    answer.output = std::move(writings.output);
    answer.errors = std::move(writings.errors);
    answer.files = std::move(writings.files);
  }
  if (answer.finding) {
    if (!completeFinding(session, reproducer, *answer.finding, input,
                         task.nearest))
      return {.ending = "the call failed once, but not when it was repeated"};
    answer.finding->input = task.input.value_or("");
    return answer;
  }
  answer.ending = describeEnding(session);
  answer.isUnfinished = session.isCutShort();
  if (execution.ending == Ending::Exited ||
      execution.ending == Ending::Killed ||
      execution.hasFault(sandbox::Fault::Abort))
    answer.hostStatus = execution.status;
  return answer;
}

} // namespace invivo::worker
