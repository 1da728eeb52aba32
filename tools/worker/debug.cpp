// One input under a debugger, which gets SIGABRT at the fault.
#include "jit/linker/debug_objects.h"
#include "tools/triage/judge/reproducer.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {

void perform(Session &session, const DebugTask &task, Status & /*status*/) {
  showToDebugger(session.files, session.linked);
  std::vector<AddressRange> usersCode = {session.linked.code.range};
  for (const LoadedModule &module : session.snapshot.modules)
    if (!isSystem(module))
      usersCode.push_back(module.range);

  // Finding a leak or a silent fault takes trial executions, whose faults
  // must not stop the debugger.
  const Finding expected{.kind = task.kind};
  if (expected.kind != "leak" && !expected.isSilent()) {
    session.shownToDebugger = usersCode;
    task.input ? session.run(*task.input) : session.runUnchanged();
  }
  MaybeInput input = task.input;
  if (Reproducer(session).find(input) && input) {
    session.shownToDebugger = usersCode;
    session.run(*input, session.traps);
  }
  finish(Error{"the fault does not happen in the unoptimised "
               "code that the debugger needs"});
}

} // namespace invivo::worker
