// Counts the lines that the captured calls reach, and those that inputs add.
#include "tools/worker/inspection/inspector.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

MeasureLinesTask::Answer perform(Session &session, const MeasureLinesTask &task,
                                 Status &status) {
  using sandbox::Ending;

  std::optional<Inspector> inspector;
  const auto run = [&](const std::string &input) {
    inspector ? inspector->run(input, true) : void(session.run(input));
    ++status.executions;
  };
  const auto runAll = [&](const Paths &files) {
    for (const Path &file : files)
      if (const auto input = readFile(file, maxInputSize);
          input && !status.shouldStop)
        run(*input);
  };
  MeasureLinesTask::Answer answer;
  session.addLines(false, answer.coverage.total);
  // New lines are counted against the host's whole run, wherever executions
  // end.
  if (task.runsToExit)
    session.sandbox.setUntil({session.surroundings.hostStatus >= 0});
  if (session.runUnchanged().ending == Ending::Exited)
    answer.hostStatus = session.execution.status;
  answer.hasRefusedCalls = session.execution.refusedCount > 0;
  session.sandbox.setUntil(session.plan.until);
  if (task.inspection)
    inspector.emplace(session, *task.inspection);
  if (!task.inputFiles.empty())
    session.skipLongStart();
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
  if (!inspector)
    return answer;
  inspector->runSample(status);
  answer.spared = std::move(*inspector).report(status);
  return answer;
}

} // namespace invivo::worker
