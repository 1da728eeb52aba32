// What an exported target needs of a worker: its code, and which of the
// environment's values it can do without.
#include "jit/code/compiled_file_fields.h"
#include "tools/session/session.h"
#include "tools/triage/judge/self_check.h"
#include "tools/worker/environment_watch.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

ExportTask::Answer perform(Session &session, const ExportTask &task,
                           Status & /*status*/) {
  if (const auto objection = checkSnapshot(session))
    finish(Unsuitable{objection->reason});
  ExportTask::Answer answer{.compiledFiles = toBytes(session.files),
                            .words = session.dictionaryWords()};
  EnvironmentWatch watch(session);
  if (const auto started = watch.start(); !started)
    finish(Unsuitable{started.error().message});
  do
    session.runUnchanged();
  while (watch.noteReads());
  for (const Path &file : task.seedFiles)
    if (const auto input = readFile(file, maxInputSize)) {
      do
        session.run(*input);
      while (watch.noteReads());
    }
  for (const EnvironmentWatch::Variable &variable : watch.variables)
    if (variable.isRead)
      answer.readVariables.push_back(variable.name);
    else
      answer.unreadValues.push_back(variable.valueRange());
  overwriteSecretCopies(session,
                        {watch.variables.begin(), watch.variables.end()},
                        task.seedFiles, answer);
  std::ranges::sort(answer.readVariables);
  return answer;
}

} // namespace invivo::worker
