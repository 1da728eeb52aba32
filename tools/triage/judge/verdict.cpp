#include "tools/triage/judge/verdict.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/doubts.h"

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;
using Owner = Frame::Owner;

/// The C library aborts on the overflows that it notices.
bool isCaughtOverflow(const sandbox::Execution &execution) {
  return execution.lastErrors().find(" detected ***") != std::string_view::npos;
}

/// The owner of the innermost frame outside the system's libraries.
Owner ownerOf(const Session &session, Stack stack) {
  for (const Frame *frame : stack)
    if (frame->owner != Owner::System)
      return frame->owner;
  return session.hasLeftCall() ? Owner::Host : Owner::Library;
}

/// Many programs answer a failed allocation by aborting or throwing on purpose.
bool givesUpForMemory(const Session &session) {
  return session.execution.fault.kind == Fault::Abort &&
         session.heap.hasFailedAllocation() &&
         !isCaughtOverflow(session.execution) &&
         session.execution.lastErrors().find("Assertion") ==
             std::string_view::npos;
}

/// A fault that the real run could have had without crashing.
bool isMemoryError(const sandbox::Execution &execution,
                   const std::string &kind) {
  switch (execution.fault.kind) {
  case Fault::Segv:
    return kind != "segv";
  case Fault::Abort:
    return isCaughtOverflow(execution);
  case Fault::StackOverflow:
  case Fault::Fpe:
  case Fault::Timeout:
  case Fault::OutOfMemory:
  case Fault::Leak:
  case Fault::Undefined:
    return false;
  default:
    return true;
  }
}

/// Doubts that come of the sandbox or this machine. Programs often mishandle a
/// failure that a real system would not give.
std::string doubtFromSystem(Session &session) {
  if (session.execution.fault.mayBeMeant)
    return "the program protected that page itself and has a handler for the "
           "fault, which invivo does not run";
  if (session.execution.fault.isUnknownInstruction)
    return "this processor lacks the instruction; build and capture for the "
           "oldest one that is to run it";
  const auto refusal = findNeededRefusal(session);
  return refusal
             ? fmt::format("it follows the {}, which invivo does not carry out",
                           session.redact(describeRefusal(*refusal).describe()))
             : "";
}

} // namespace

std::optional<Finding> identifyFault(Session &session,
                                     const std::string &hostsFault) {
  if (session.execution.ending != Ending::Faulted || givesUpForMemory(session))
    return std::nullopt;
  const Fault fault = session.execution.fault.kind;
  const Identity identity = identityIn(session);
  auto [frames, loop] = readFaultStack(session);
  const Stack thrown =
      fault == Fault::Abort ? throwingPart(session.execution, frames) : Stack();
  const Stack stack =
      thrown.empty() ? identity.withoutAllocators(frames) : thrown;
  const Frame *site =
      identity.chooseSite(identity.withoutFailureHelpers(stack));
  if (!thrown.empty() && !isExceptionAFault(session, frames))
    return std::nullopt;
  if (fault == Fault::Abort && thrown.empty() &&
      !isCaughtOverflow(session.execution) &&
      ownerOf(session, stack) == Owner::Host)
    return std::nullopt;
  if (fault == Fault::Timeout && session.hasLeftCall() &&
      (!site || site->owner == Owner::Host))
    return std::nullopt;

  const Plan &plan = session.plan;
  const DefinedFunction &point = session.point;
  Finding finding{.kind = thrown.empty() ? session.sandbox.diagnose().kind
                                         : "uncaught-exception",
                  .function = site ? demangled(site->function) : plan.function,
                  .file = site ? site->file : point.file,
                  .line = site ? site->line : point.line};
  finding.isMemoryError = isMemoryError(session.execution, finding.kind);
  // Corrupting memory is a bug however the program got there.
  if (!finding.isMemoryError)
    finding.verdict.doubt = doubtFromSystem(session);
  if (!finding.isDoubtful()) {
    finding.verdict.doubt = hostsFault.empty()
                                ? doubtFromHost(session, finding, stack)
                                : hostsFault;
    finding.verdict.isHostsFault = finding.isDoubtful();
  }
  if (!finding.isDoubtful())
    doubtFromPlan(session, finding);
  finding.id = identity.idOf(finding, stack);
  finding.aliases =
      identity.aliasesOf(finding, stack, thrown.empty() ? frames : thrown);
  finding.isAfterCall = session.hasLeftCall();
  if (session.heap.hasFailedAllocation() || fault == Fault::Leak)
    finding.failingAllocation = session.heap.failingAllocation;
  if (loop)
    loop->isDoubtful = finding.isDoubtful();
  finding.loop = std::move(loop);
  if (session.caller && !session.caller->transcript.calls.empty()) {
    const auto position = session.caller->transcript.calls.back().position;
    finding.synthesizedCall =
        session.drivers.all[session.sequence.calls[position].driver].function;
  }
  return finding;
}

bool isAssertionOfPoint(const Session &session, const Finding &finding) {
  return session.execution.fault.kind == Fault::Abort &&
         session.execution.lastErrors().find("Assertion") !=
             std::string_view::npos &&
         finding.function == demangled(session.point.linkageName);
}

std::string describeEnding(const Session &session) {
  const char *subject = session.hasLeftCall() ? "the host" : "the call";
  switch (session.execution.ending) {
  case Ending::Returned:
    return "the call returned";
  case Ending::Escaped:
    return session.continuation.isSynthesized
               ? "the call threw or jumped out"
               : "the call threw or jumped out to the host";
  case Ending::Exited:
    return session.hasLeftCall() ? fmt::format("the host exited with status {}",
                                               session.execution.status)
                                 : "the call exited";
  case Ending::Killed:
    return fmt::format("{} ended itself with signal {}", subject,
                       session.execution.status - 128);
  case Ending::ThreadEnded:
    return "the thread that made the call ended";
  case Ending::OutOfSteps:
    return fmt::format("the host went on for its {} steps",
                       session.continuation.allowance);
  case Ending::OutOfTime:
    return "the host was still running at the time limit";
  case Ending::Blocked:
    return fmt::format("{} waits for another thread, which a snapshot does not "
                       "have, or for an event from outside",
                       subject);
  case Ending::Abandoned:
    return fmt::format("{} needs a function that the host never loaded, or "
                       "more memory than this machine gives",
                       subject);
  case Ending::Faulted:
    break;
  }
  if (givesUpForMemory(session))
    return "it gave up when the allocation failed, which is not a finding";
  if (hasUncaughtException(session.execution))
    return "the host does not catch an exception that was thrown on purpose or "
           "by its own code, which is not a finding";
  return session.execution.fault.kind == Fault::Timeout
             ? "the host's own code was still running at the time limit"
             : "the host's own code aborted, which is not a finding";
}

} // namespace invivo::worker
