// What an exported target needs of a worker: its code, and which of the
// environment's values it can do without.
#include "jit/compiled_file_fields.h"
#include "tools/worker/environment_watch.h"
#include "tools/worker/secret_copies.h"
#include "tools/worker/self_check.h"
#include "tools/worker/tasks.h"
#include "tools/worker/words.h"

namespace invivo::worker {

Reply prepareExport(Session &session) {
  if (const auto objection = checkSnapshot(session))
    return {Reply::Kind::Unsuitable, objection->reason};
  Reply reply{.code = toBytes(session.files), .words = wordsOf(session)};
  EnvironmentWatch watch(session);
  if (const auto started = watch.start(); !started)
    return {Reply::Kind::Unsuitable, started.error().message};
  do
    session.runUnchanged();
  while (watch.noteReads());
  for (const std::string &file : session.request.seedFiles)
    if (const auto input = readFile(file, maxInputSize)) {
      do
        session.run(*input);
      while (watch.noteReads());
    }
  for (const EnvironmentWatch::Variable &variable : watch.variables)
    if (variable.isRead)
      reply.readVariables.push_back(variable.name);
    else
      reply.unreadValues.push_back(variable.valueRange());
  overwriteSecretCopies(
      session, {watch.variables.begin(), watch.variables.end()}, reply);
  std::ranges::sort(reply.readVariables);
  return reply;
}

} // namespace invivo::worker
