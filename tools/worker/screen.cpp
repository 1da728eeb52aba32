// Many inputs in one process, to tell which are worth a replay of their own.
#include "sandbox/checks/fake_stack.h"
#include "tools/worker/reproducer.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

namespace invivo::worker {

Reply screen(Session &session) {
  using sandbox::Ending;
  using sandbox::execution;
  const Request &request = session.request;
  if (sandbox::continuation.goesOn)
    session.runUnchanged();
  Reproducer reproducer(session);
  Reply reply;
  for (const std::string &bytes : request.inputs) {
    sandbox::usesFakeStack = 1;
    const bool isSuspect = session.run(bytes).ending == Ending::Faulted ||
                           execution.undefinedCount > 0;
    reply.unfinished += isCutShort() ? 1 : 0;
    // Most inputs are spared the further runs of a whole search.
    MaybeInput input = bytes;
    auto finding = isSuspect ? std::nullopt : reproducer.leaks().find(bytes);
    // The search for leaks leaves other garbage in locals, and can crash by
    // that.
    if (!finding && (isSuspect || execution.ending == Ending::Faulted))
      finding = reproducer.find(input);
    if (finding && !request.knownFindings.contains(finding->id)) {
      reply.finding = std::move(finding);
      break;
    }
    ++reply.cleanInputs;
  }
  return reply;
}

} // namespace invivo::worker
