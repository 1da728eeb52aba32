#include "tools/worker/hosts_faults.h"

#include "capture/collector/function_names.h"
#include "tools/worker/identity.h"
#include "tools/worker/verdict.h"
#include "typesys/support/words.h"

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;
using Owner = Frame::Owner;

/// Offsets from a null pointer.
constexpr Address nearNull = 16 * pageSize;

std::string doubtFromAllocation(Session &session) {
  return sandbox::heap.hasFailedAllocation() &&
                 std::ranges::count(
                     session.stacks.read(sandbox::heap.watch.failed),
                     Owner::Library, &Frame::owner) == 0
             ? "the allocation that was made to fail is the host's own"
             : "";
}

/// The library function that the host called, on the way to a site in the
/// library; null if its arguments are not known.
const Frame *entryOf(const Session &session, Stack stack, const Frame *site) {
  const Frame *entry = nullptr;
  for (const Frame *frame :
       stack.subspan(std::ranges::find(stack, site) - stack.begin())) {
    if (frame->owner == Owner::Host)
      break;
    if (frame->owner == Owner::Library && frame->isNative)
      entry = nullptr;
    else if (frame->owner == Owner::Library && session.newArgumentBits(*frame))
      entry = frame;
  }
  return entry;
}

/// A host that knows its input need not check that the library accepted it.
std::string doubtFromUncheckedValue(Session &session, Stack stack,
                                    const Frame *site) {
  const sandbox::FaultDetails &fault = execution.fault;
  const bool isNull = fault.kind == Fault::Segv && fault.address < nearNull;
  const bool isUnchecked =
      isNull || fault.kind == Fault::Fpe || fault.kind == Fault::Undefined;
  if (!continuation.hasLeftCall)
    return site && site->owner == Owner::Host && isUnchecked
               ? "the host's own callback uses what it is given without "
                 "checking it"
               : "";
  if (!site || site->owner == Owner::Host)
    return isUnchecked ? "the host's own code uses a result without checking it"
                       : "";
  if (!isNull && fault.kind != Fault::Abort)
    return {};
  const Frame *entry = entryOf(session, stack, site);
  if (!entry ||
      !(session.newArgumentBits(*entry).value_or(0) & ~gotFuzzedBuffer))
    return {};
  return fmt::format("the host passes '{}' a null pointer where the captured "
                     "run did not, probably a result that it did not check",
                     qualifiedName(entry->function));
}

/// A positive number after a zero, or the reverse, may as well be a count.
bool hasPlainlyFailed(const Session &session) {
  const Wide result = session.lastResult().value_or(1);
  const bool isBoolOrPointer = session.request.plan.resultBits == 8 ||
                               session.capturedResult.value_or(0) > INT32_MAX;
  return result < 0 || (result == 0 && isBoolOrPointer);
}

/// A library has to cope with these after a failure too.
bool isForAfterFailure(const std::string &linkageName) {
  const std::string name = baseName(linkageName);
  return name.starts_with('~') ||
         hasWord(name,
                 {"abort", "clear", "del", "done", "drop", "end", "fini",
                  "finish", "put", "reset", "status", "term", "unref"},
                 {"cleanup", "close", "deinit", "delete", "destroy", "dispose",
                  "err", "error", "finalize", "free", "message", "msg",
                  "release"});
}

/// Whether all calls from the entry to the fault are direct. A pointer to a
/// function leads through its native entry.
bool isReachedDirectly(const Session &session, const Frame &entry) {
  const sandbox::Trace &trace = execution.trace;
  bool isInJitCode = false;
  for (const auto &frame : std::span(trace.frames).first(trace.depth)) {
    if (frame.address == entry.address)
      return true;
    const bool isJit = session.linked.code.range.contains(frame.address);
    if (isInJitCode && !isJit)
      return false;
    isInJitCode = isJit;
  }
  return false;
}

/// A host that knows its input need not ask what type of object came of it. A
/// function that dispatches on the type is meant for all of them.
std::string doubtFromType(const Session &session, Stack stack) {
  const Fault fault = execution.fault.kind;
  const Frame *site = chooseSite(stack);
  if (!continuation.hasLeftCall || !site || site->owner != Owner::Library ||
      fault == Fault::Leak || fault == Fault::StackOverflow)
    return {};
  const Frame *entry = entryOf(session, stack, site);
  if (!entry || isForAfterFailure(entry->function) ||
      !session.gotOtherKindOfObject(*entry) ||
      !isReachedDirectly(session, *entry))
    return {};
  return fmt::format("the host passes '{}' another kind of object than in the "
                     "captured run, and may not have checked its type",
                     qualifiedName(entry->function));
}

std::string doubtFromFailure(const Session &session, const Finding &finding,
                             Stack stack) {
  if (!continuation.hasLeftCall || !session.hasOtherOutcome() ||
      finding.kind == "leak")
    return {};
  const Frame *entry = nullptr;
  for (const Frame *frame : stack)
    entry = frame->owner == Owner::Library ? frame : entry;
  if (entry)
    return hasPlainlyFailed(session) && !isForAfterFailure(entry->function)
               ? fmt::format("the host goes on to call '{}' although '{}' has "
                             "reported a failure",
                             qualifiedName(entry->function),
                             session.request.plan.function)
               : "";
  // A block that is older than the call is not its result.
  if (const auto block = session.sandbox.diagnose().block;
      block && block->captured && block->isFreed)
    return {};
  return fmt::format(
      "the host's own code goes on as if '{}' had not reported a failure",
      session.request.plan.function);
}

} // namespace

std::string doubtFromHost(Session &session, const Finding &finding,
                          Stack stack) {
  std::string doubt = doubtFromAllocation(session);
  if (doubt.empty() && !isMemoryError(finding))
    doubt = doubtFromUncheckedValue(session, stack, chooseSite(stack));
  if (doubt.empty())
    doubt = doubtFromFailure(session, finding, stack);
  return doubt.empty() ? doubtFromType(session, stack) : doubt;
}

bool isOnFuzzedBufferFromHost(Session &session) {
  if (execution.ending != Ending::Faulted || !continuation.hasLeftCall)
    return false;
  const std::vector<const Frame *> stack = session.stacks.read(execution.trace);
  const Frame *site = chooseSite(stack);
  if (site && site->owner == Owner::Library) {
    const Frame *entry = entryOf(session, stack, site);
    return entry &&
           (session.newArgumentBits(*entry).value_or(0) & gotFuzzedBuffer);
  }
  const auto block = session.sandbox.diagnose().block;
  return block && session.sandbox.fieldAt(session.request.plan.layout,
                                          block->range.begin);
}

} // namespace invivo::worker
