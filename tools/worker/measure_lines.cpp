// Counts the lines that the captured calls reach, and those that inputs add.
#include "tools/worker/tasks.h"

namespace invivo::worker {

MeasureLinesTask::Answer perform(Session &session, const MeasureLinesTask &task,
                                 Status &status) {
  using sandbox::Ending;

  const auto runAll = [&](const Paths &files) {
    for (const Path &file : files)
      if (const auto input = readFile(file, maxInputSize);
          input && !status.shouldStop) {
        session.run(*input);
        ++status.executions;
      }
  };
  MeasureLinesTask::Answer answer;
  session.addLines(false, answer.coverage.total);
  // New lines are counted against the host's whole run, wherever executions
  // end.
  if (task.runsToExit)
    session.sandbox.setUntil({session.surroundings.hostStatus >= 0});
  if (const sandbox::Execution &run = session.runUnchanged();
      run.ending == Ending::Exited)
    answer.hostStatus = run.status;
  answer.hasRefusedCalls = session.execution.refusedCount > 0;
  session.sandbox.setUntil(session.plan.until);
  runAll(task.seedFiles);
  session.addLines(true, answer.coverage.captured);
  Lines known = answer.coverage.captured;
  for (const Paths &stage : task.inputFiles) {
    runAll(stage);
    Lines &added = answer.coverage.fuzzed.emplace_back();
    session.addLines(true, added);
    removeLines(added, known);
    mergeLines(known, added);
  }
  for (const CompiledFile &file : session.files)
    for (const auto &entry : file.checksums)
      if (answer.coverage.total.contains(entry.first))
        answer.coverage.checksums.insert(entry);
  return answer;
}

} // namespace invivo::worker
