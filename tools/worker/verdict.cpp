#include "tools/worker/verdict.h"

#include "capture/collector/function_names.h"
#include "tools/worker/exceptions.h"
#include "tools/worker/guesses.h"
#include "tools/worker/hosts_faults.h"
#include "tools/worker/identity.h"
#include "tools/worker/refusals.h"

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;
using Owner = Frame::Owner;

/// The C library aborts on the overflows that it notices.
bool isCaughtOverflow() {
  return execution.lastErrors().find(" detected ***") != std::string_view::npos;
}

/// Of the innermost frame that is anyone's.
Owner ownerOf(Stack stack) {
  for (const Frame *frame : stack)
    if (frame->owner != Owner::System)
      return frame->owner;
  return continuation.hasLeftCall ? Owner::Host : Owner::Library;
}

/// Many programs answer a failed allocation by aborting or throwing on purpose.
bool givesUpForMemory() {
  return execution.fault.kind == Fault::Abort &&
         sandbox::heap.hasFailedAllocation() && !isCaughtOverflow() &&
         execution.lastErrors().find("Assertion") == std::string_view::npos;
}

/// Programs often give up, or trust, where a real system would not have failed.
std::string doubtFromSystem(Session &session) {
  if (execution.fault.mayBeMeant)
    return "the program protected that page itself and has a handler for the "
           "fault, which invivo does not run";
  if (execution.fault.isUnknownInstruction)
    return "this processor lacks the instruction; build and capture for the "
           "oldest one that is to run it";
  const auto refusal = findNeededRefusal(session);
  return refusal ? fmt::format("it follows {}, which invivo does not carry out",
                               nameRefusal(*refusal))
                 : "";
}

} // namespace

bool isMemoryError(const Finding &finding) {
  switch (execution.fault.kind) {
  case Fault::Segv:
    return finding.kind != "segv";
  case Fault::Abort:
    return isCaughtOverflow();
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

std::optional<Finding> identifyFault(Session &session,
                                     const std::string &hostsFault) {
  if (execution.ending != Ending::Faulted || givesUpForMemory())
    return std::nullopt;
  const Fault fault = execution.fault.kind;
  auto [frames, loop] = readFaultStack(session);
  const Stack thrown = fault == Fault::Abort ? throwingPart(frames) : Stack();
  const Stack stack = thrown.empty() ? withoutAllocators(frames) : thrown;
  const Frame *site = chooseSite(withoutFailureHelpers(session, stack));
  if (!thrown.empty() && !isExceptionAFault(session, frames))
    return std::nullopt;
  if (fault == Fault::Abort && thrown.empty() && !isCaughtOverflow() &&
      ownerOf(stack) == Owner::Host)
    return std::nullopt;
  if (fault == Fault::Timeout && continuation.hasLeftCall &&
      (!site || site->owner == Owner::Host))
    return std::nullopt;

  const Plan &plan = session.request.plan;
  const DefinedFunction &point = session.point;
  Finding finding{.kind = thrown.empty() ? session.sandbox.diagnose().kind
                                         : "uncaught-exception",
                  .function = site ? demangled(site->function) : plan.function,
                  .file = site ? site->file : point.file,
                  .line = site ? site->line : point.line};
  // Corrupting memory is a bug however the program got there.
  if (!isMemoryError(finding))
    finding.doubt = doubtFromSystem(session);
  if (finding.doubt.empty()) {
    finding.doubt = hostsFault.empty() ? doubtFromHost(session, finding, stack)
                                       : hostsFault;
    finding.isHostsFault = !finding.doubt.empty();
  }
  if (finding.doubt.empty())
    doubtFromPlan(session, finding);
  finding.id = findingId(session, finding, stack);
  finding.sharedId = sharedFindingId(session, finding, stack);
  finding.isAfterCall = continuation.hasLeftCall;
  finding.formerId = formerFindingId(
      plan, finding, chooseSite(thrown.empty() ? frames : thrown));
  if (sandbox::heap.hasFailedAllocation() || fault == Fault::Leak)
    finding.failingAllocation = sandbox::heap.failingAllocation;
  if (loop)
    loop->isDoubtful = !finding.doubt.empty();
  finding.loop = std::move(loop);
  if (session.caller && !session.caller->transcript.calls.empty()) {
    const auto position = session.caller->transcript.calls.back().position;
    finding.synthesizedCall =
        session.drivers.all[session.sequence.calls[position].driver].function;
  }
  return finding;
}

bool isAssertionOfPoint(const Session &session, const Finding &finding) {
  return execution.fault.kind == Fault::Abort &&
         execution.lastErrors().find("Assertion") != std::string_view::npos &&
         finding.function == demangled(session.point.linkageName);
}

std::string describeEnding() {
  const char *subject = continuation.hasLeftCall ? "the host" : "the call";
  switch (execution.ending) {
  case Ending::Returned:
    return "the call returned";
  case Ending::Escaped:
    return continuation.isSynthesized
               ? "the call threw or jumped out"
               : "the call threw or jumped out to the host";
  case Ending::Exited:
    return continuation.hasLeftCall
               ? fmt::format("the host exited with status {}", execution.status)
               : "the call exited";
  case Ending::Killed:
    return fmt::format("{} ended itself with signal {}", subject,
                       execution.status - 128);
  case Ending::ThreadEnded:
    return "the thread that made the call ended";
  case Ending::OutOfSteps:
    return fmt::format("the host went on for its {} steps",
                       continuation.allowance);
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
  if (givesUpForMemory())
    return "it gave up when the allocation failed, which is not a finding";
  if (hasUncaughtException())
    return "the host does not catch an exception that was thrown on purpose or "
           "by its own code, which is not a finding";
  return execution.fault.kind == Fault::Timeout
             ? "the host's own code was still running at the time limit"
             : "the host's own code aborted, which is not a finding";
}

bool hasRunOutOfTime() {
  return execution.ending == Ending::OutOfTime ||
         (execution.ending == Ending::Faulted &&
          execution.fault.kind == Fault::Timeout);
}

bool isCutShort() {
  return execution.ending == Ending::Abandoned ||
         (execution.ending == Ending::Blocked && !continuation.hasLeftCall);
}

bool isUnfinished() {
  return execution.ending == Ending::Blocked ||
         execution.ending == Ending::Abandoned;
}

} // namespace invivo::worker
