// One input under a debugger, which gets SIGABRT at the fault.
#include "jit/debug_objects.h"
#include "sandbox/guest/debugger_stop.h"
#include "tools/worker/reproducer.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

Reply debug(Session &session) {
  const Request &request = session.request;
  showToDebugger(session.files, session.linked);
  std::vector<AddressRange> usersCode = {session.linked.code.range};
  for (const LoadedModule &module : session.snapshot.modules)
    if (!isSystem(module))
      usersCode.push_back(module.range);

  // These take trial executions, whose faults are not the one to stop at.
  const Finding expected{.kind = request.expectedKind};
  if (expected.kind != "leak" && !expected.isUndefined()) {
    sandbox::shownToDebugger = usersCode;
    request.input ? session.run(*request.input) : session.runUnchanged();
  }
  MaybeInput input = request.input;
  if (Reproducer(session).find(input) && input) {
    sandbox::shownToDebugger = usersCode;
    session.run(*input, sandbox::traps);
  }
  return {Reply::Kind::Failed, "the fault does not happen in the unoptimised "
                               "code that the debugger needs"};
}

} // namespace invivo::worker
