// Faults that come of how the host uses the library.
#include "tools/triage/judge/doubts.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/reproducer.h"
#include "tools/triage/judge/verdict.h"
#include "typesys/support/words.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;
using Owner = Frame::Owner;

/// Offsets from a null pointer.
constexpr Address nearNull = 16 * pageSize;

std::string doubtFromAllocation(Session &session) {
  return session.heap.hasFailedAllocation() &&
                 std::ranges::count(
                     session.stacks.read(session.heap.watch.failed),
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
  const sandbox::FaultDetails &fault = session.execution.fault;
  const bool isNull = fault.kind == Fault::Segv && fault.address < nearNull;
  const bool isUnchecked =
      isNull || fault.kind == Fault::Fpe || fault.kind == Fault::Undefined;
  if (!session.hasLeftCall())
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

/// Whether the result clearly means failure: negative, null or false. A change
/// between zero and a positive number may just be a count.
bool hasPlainlyFailed(const Session &session) {
  const Wide result = session.lastResult().value_or(1);
  const bool isBoolOrPointer = session.plan.resultBits == 8 ||
                               session.capturedResult.value_or(0) > INT32_MAX;
  return result < 0 || (result == 0 && isBoolOrPointer);
}

/// Whether the name is that of a clean-up or error function, which has to work
/// after a failure too.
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
  const sandbox::Trace &trace = session.execution.trace;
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

/// A host that knows its input may not check which type of object it got. A
/// fault behind a call through a pointer still counts, since such dispatch is
/// meant for every type.
std::string doubtFromType(const Session &session, Stack stack) {
  const Fault fault = session.execution.fault.kind;
  const Frame *site = identityIn(session).chooseSite(stack);
  if (!session.hasLeftCall() || !site || site->owner != Owner::Library ||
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
  if (!session.hasLeftCall() || !session.hasOtherOutcome() ||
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
                             session.plan.function)
               : "";
  // A block that is older than the call is not its result.
  if (const auto block = session.sandbox.diagnose().block;
      block && block->captured && block->isFreed)
    return {};
  return fmt::format(
      "the host's own code goes on as if '{}' had not reported a failure",
      session.plan.function);
}

std::string doubtFromExclusion(const Session &session, Stack stack) {
  const Frame *site = identityIn(session).chooseSite(stack);
  return site &&
                 std::ranges::count(stack, Owner::Library, &Frame::owner) ==
                     0 &&
                 session.hasLeftCall() &&
                 session.library.host.excludes(site->file, site->function)
             ? "it is in excluded code, which the host itself has called"
             : "";
}

/// Whether the name means freeing. Dropping a reference does not count, since
/// the library may have the count wrong.
bool isDestructor(const std::string &linkageName) {
  const std::string name = baseName(linkageName);
  return name.starts_with('~') ||
         hasWord(name, {}, {"free", "destroy", "delete", "dispose", "close"});
}

/// The function that the host called to release the block, or the host's own
/// function if that freed it. Empty if the library freed it unasked.
std::string findReleaser(Session &session, const sandbox::BlockInfo &block,
                         bool isInRealRun) {
  if (block.captured && block.captured->state == HeapBlock::State::Freed) {
    const auto calls = session.snapshot.heapCalls.find(block.captured->freedBy);
    if (calls == session.snapshot.heapCalls.end() || calls->second.empty())
      return {};
    const std::string &function = calls->second.back().function;
    const Frame *frame = session.stacks.frameAt(block.captured->freedBy - 1);
    return frame &&
                   (session.stacks.isHostsOwn(*frame) || isDestructor(function))
               ? function
               : "";
  }
  const sandbox::Trace &trace = session.heap.watch.freed;
  const Frame *entry = nullptr;
  const Frame *host = nullptr;
  for (const Frame *frame : session.stacks.read(trace))
    if (frame->owner == Owner::Library)
      entry = frame;
    else if (!host && session.stacks.isHostsOwn(*frame))
      host = frame;
  if (!entry)
    return host ? host->function : "";
  return host && !trace.isWithinCall && isDestructor(entry->function) &&
                 (isInRealRun ||
                  block.range.contains(session.firstPointerOf(*entry)))
             ? entry->function
             : "";
}

/// Whether the host uses the freed block or passes it on. A fault in the host's
/// own code only counts if the real run has it too; otherwise it is reported as
/// that program's bug.
bool isUsedByHost(Session &session, const sandbox::BlockInfo &block,
                  bool isInRealRun) {
  const std::vector<const Frame *> stack =
      session.stacks.read(session.execution.trace);
  const Frame *site = identityIn(session).chooseSite(stack);
  if (!session.hasLeftCall())
    return std::ranges::any_of(
        session.snapshot.registers.arguments,
        [&](Address one) { return block.range.contains(one); });
  if (!site || site->owner == Owner::Host)
    return isInRealRun &&
           std::ranges::count(stack, Owner::Library, &Frame::owner) == 0;
  const Frame *entry = entryOf(session, stack, site);
  return entry && block.range.contains(session.firstPointerOf(*entry));
}

} // namespace

std::string doubtFromRelease(Session &session, MaybeInput input,
                             const Finding &finding) {
  const auto block = session.sandbox.diagnose().block;
  if (!block || !block->isFreed)
    return {};
  const auto stopWatching = gsl::finally([&] { session.heap.watch.block = 0; });
  session.runUnchanged();
  const auto real = identifyFault(session);
  const bool isInRealRun = real && real->isAt(finding);
  // Run the captured bytes as an input, so that the blocks get the same
  // addresses as in the faulty run.
  session.heap.watch.block = block->range.begin;
  session.heap.watch.freed.depth = 0;
  if (!isInRealRun)
    session.run(session.seed());
  const std::string usualReleaser = findReleaser(session, *block, true);
  input ? session.run(*input) : session.runUnchanged();
  const std::string releaser = findReleaser(session, *block, isInRealRun);
  // If another function frees the block than in the captured run, this one was
  // not meant to, and the fault is the library's.
  if (isDestructor(releaser) && !usualReleaser.empty() &&
      releaser != usualReleaser)
    return {};
  // If the host frees what the library still holds, one of them has the owner
  // wrong. Only where the input makes no difference is that surely the host.
  const bool isHostsOwnRelease = isInRealRun && !isDestructor(releaser);
  if (releaser.empty() ||
      !(isUsedByHost(session, *block, isInRealRun) || isHostsOwnRelease))
    return {};
  return fmt::format("the host goes on to use a block that it has released "
                     "itself, in '{}'",
                     qualifiedName(releaser));
}

std::string doubtFromHost(Session &session, const Finding &finding,
                          Stack stack) {
  std::string doubt = doubtFromAllocation(session);
  if (doubt.empty())
    doubt = doubtFromExclusion(session, stack);
  if (doubt.empty() && !finding.isMemoryError)
    doubt = doubtFromUncheckedValue(session, stack,
                                    identityIn(session).chooseSite(stack));
  if (doubt.empty())
    doubt = doubtFromFailure(session, finding, stack);
  return doubt.empty() ? doubtFromType(session, stack) : doubt;
}

bool isOnFuzzedBufferFromHost(Session &session) {
  if (session.execution.ending != Ending::Faulted || !session.hasLeftCall())
    return false;
  const std::vector<const Frame *> stack =
      session.stacks.read(session.execution.trace);
  const Frame *site = identityIn(session).chooseSite(stack);
  if (site && site->owner == Owner::Library) {
    const Frame *entry = entryOf(session, stack, site);
    return entry &&
           (session.newArgumentBits(*entry).value_or(0) & gotFuzzedBuffer);
  }
  const auto block = session.sandbox.diagnose().block;
  return block &&
         session.sandbox.fieldAt(session.plan.layout, block->range.begin);
}

} // namespace invivo::worker
