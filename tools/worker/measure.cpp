// Counts the lines that the captured calls reach, and those that inputs add.
#include "tools/worker/refusals.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

Reply measureLines(Session &session, Status &status) {
  using sandbox::Ending;
  const Request &request = session.request;
  const auto runAll = [&](const std::vector<std::string> &files) {
    for (const std::string &file : files)
      if (const auto input = readFile(file, maxInputSize);
          input && !status.shouldStop) {
        session.run(*input);
        ++status.executions;
      }
  };
  Reply reply;
  session.addLines(false, reply.coverage.total);
  // The gain is over all that the host goes on to do, wherever executions end.
  if (request.runsToExit)
    sandbox::Sandbox::setUntil({session.surroundings.hostStatus >= 0});
  if (const sandbox::Execution &run = session.runUnchanged();
      run.ending == Ending::Exited)
    reply.hostStatus = run.status;
  std::ranges::transform(sandbox::execution.refusedCalls(),
                         std::back_inserter(reply.refusedCalls),
                         describeRefusal);
  sandbox::Sandbox::setUntil(request.plan.until);
  runAll(request.seedFiles);
  session.addLines(true, reply.coverage.captured);
  Lines known = reply.coverage.captured;
  for (const std::vector<std::string> &stage : request.inputFiles) {
    runAll(stage);
    Lines &added = reply.coverage.fuzzed.emplace_back();
    session.addLines(true, added);
    removeLines(added, known);
    mergeLines(known, added);
  }
  for (const CompiledFile &file : session.files)
    for (const auto &entry : file.checksums)
      if (reply.coverage.total.contains(entry.first))
        reply.coverage.checksums.insert(entry);
  return reply;
}

} // namespace invivo::worker
