// Many inputs in one process, to tell which are worth a replay of their own.
#include "sandbox/checks/fake_stack.h"
#include "tools/worker/reproducer.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

namespace invivo::worker {

Reply screen(Session &session) {
  const Request &request = session.request;
  if (sandbox::continuation.goesOn)
    session.runUnchanged();
  Reproducer reproducer(session);
  Reply reply;
  for (const std::string &bytes : request.inputs) {
    sandbox::usesFakeStack = 1;
    MaybeInput input = bytes;
    auto finding = reproducer.find(input);
    if (finding && !request.knownFindings.contains(finding->id)) {
      reply.finding = std::move(finding);
      break;
    }
    reply.unfinished += isCutShort() ? 1 : 0;
    ++reply.cleanInputs;
  }
  return reply;
}

} // namespace invivo::worker
