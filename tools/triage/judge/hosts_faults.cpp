// Faults that come of how the host uses the library.
#include "tools/triage/judge/experiments.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/reproducer.h"
#include "typesys/support/names.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;
using Owner = Frame::Owner;

/// Offsets from a null pointer.
constexpr Address nearNull = 16 * pageSize;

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

/// Whether the result clearly means failure: negative, null or false. A change
/// between zero and a positive number may just be a count.
bool hasPlainlyFailed(const Session &session) {
  const Wide result = session.lastResult().value_or(1);
  const bool isBoolOrPointer = session.plan.resultBits == 8 ||
                               session.capturedResult.value_or(0) > INT32_MAX;
  return result < 0 || (result == 0 && isBoolOrPointer);
}

/// By its name, it has to cope with any object in any state.
bool seemsForCleanUp(const Frame &entry) {
  return std::ranges::any_of(
      std::array{Meaning::Destroys, Meaning::DropsReference, Meaning::Resets,
                 Meaning::Reports},
      std::bind_front(suggests, baseName(entry.function)));
}

/// Whether, in the captured run, the function frees a block that it has not
/// made itself.
bool releasesInCapturedRun(Session &session, const Frame &entry) {
  constexpr std::size_t mostTried = 32;
  session.runUnchanged();
  std::vector<Address> freed;
  for (const auto chunks : session.heap.chunks())
    for (const sandbox::Heap::Chunk &chunk : chunks)
      if (chunk.isFreed && freed.size() < mostTried)
        freed.push_back(chunk.address);
  session.heap.forEachCapturedFree([&](const HeapBlock &block) {
    if (freed.size() < 2 * mostTried)
      freed.push_back(block.address);
  });
  auto &watch = session.heap.watch;
  const auto stopWatching = gsl::finally([&] { watch.block = 0; });
  const auto isWithinEntry = [&](const sandbox::Trace &trace) {
    return std::ranges::count(session.stacks.read(trace), entry.function,
                              &Frame::function) > 0;
  };
  return std::ranges::any_of(freed, [&](Address block) {
    watch.block = block;
    watch.allocated.depth = watch.freed.depth = 0;
    session.runUnchanged();
    return isWithinEntry(watch.freed) && !isWithinEntry(watch.allocated);
  });
}

/// The outermost frame of the library, or null.
const Frame *outermostOfLibrary(Stack stack) {
  const Frame *entry = nullptr;
  for (const Frame *frame : stack)
    entry = frame->owner == Owner::Library ? frame : entry;
  return entry;
}

bool followsOtherOutcome(const Suspect &crash) {
  return crash.finding.kind != "leak" && crash.session.hasLeftCall() &&
         !crash.session.plan.isOfInputs() && crash.session.hasOtherOutcome();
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

/// Dropping a reference does not count, since the library may have the count
/// wrong.
bool isDestructor(const std::string &linkageName) {
  return suggests(baseName(linkageName), Meaning::Destroys);
}

/// The function that the host called to release the block, or the host's own
/// function if that freed it. Empty if the library freed it unasked.
/// One that `usually` frees it is meant to, whatever its name.
std::string findReleaser(Session &session, const sandbox::BlockInfo &block,
                         bool isInRealRun,
                         const std::optional<std::string> &usually) {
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
  const bool isMeant =
      isDestructor(entry->function) ||
      (usually.value_or(entry->function) == entry->function &&
       block.range.contains(session.firstPointerOf(*entry)) &&
       !suggests(baseName(entry->function), Meaning::DropsReference));
  return host && (!trace.isWithinCall || session.plan.isOfInputs()) &&
                 isMeant &&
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
  if (!session.hasRunHost())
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

Evidence isInExcludedCode(Suspect &crash) {
  const Frame *site = crash.site;
  if (!site || outermostOfLibrary(crash.frames) || !crash.session.hasRunHost())
    return {};
  return evidenceIf(
      crash.session.library.host.excludes(site->file, site->function),
      qualifiedName(site->function));
}

/// A host that knows its input need not check that the library accepted it.
Evidence usesUnchecked(Suspect &crash) {
  const Session &session = crash.session;
  const Frame *site = crash.site;
  const sandbox::FaultDetails &fault = session.execution.fault;
  const bool isNull = fault.kind == Fault::Segv && fault.address < nearNull;
  const bool isUnchecked =
      isNull || fault.kind == Fault::Fpe || fault.kind == Fault::Undefined;
  if (!session.hasRunHost())
    return evidenceIf(site && site->owner == Owner::Host && isUnchecked,
                      "uses what its callback is given");
  // A divisor is no result that says that a call has failed. A tool has to
  // check it like any other part of its input.
  const bool isToolsOwn =
      fault.kind == Fault::Fpe && session.hasChangedCommandLine();
  // It has taken a size from the library's result.
  const bool isHostsRequest = fault.kind == Fault::OutOfMemory &&
                              !session.plan.isOfInputs() &&
                              !outermostOfLibrary(crash.frames);
  if (!site || site->owner == Owner::Host)
    return evidenceIf((isUnchecked && !isToolsOwn) || isHostsRequest,
                      session.hasChangedCommandLine()
                          ? "uses a result or an argument"
                          : "uses a result");
  if (crash.finding.isMemoryError || (!isNull && fault.kind != Fault::Abort))
    return {};
  const Frame *entry = entryOf(session, crash.frames, site);
  if (!entry ||
      !(session.newArgumentBits(*entry).value_or(0) & ~gotFuzzedBuffer))
    return {};
  return Texts{
      fmt::format("passes a null pointer on to '{}', unlike the captured run,",
                  qualifiedName(entry->function))};
}

/// Likewise it need not check that the library has filled all that it gave it.
Evidence usesOwnUnset(Suspect &crash) {
  Session &session = crash.session;
  if (!crash.finding.isUninitialised() ||
      std::ranges::count(crash.frames, Owner::Library, &Frame::owner) > 0 ||
      !VariedRuns(session, crash.input).findOrigin())
    return {};
  const sandbox::Variations::Origin &origin = session.variations.origin;
  const std::vector<const Frame *> frames = session.stacks.read(origin.trace);
  if (origin.name)
    return evidenceIf(!frames.empty() && frames.front()->owner == Owner::Host,
                      "uses a variable that nothing has set");
  const auto block = session.heap.findNear(origin.block.begin);
  const Frame *maker =
      block && block->captured
          ? session.stacks.frameAt(block->captured->allocatedBy - 1)
          : outermostOfLibrary(frames);
  return evidenceIf(!session.plan.isOfInputs() &&
                        !(maker && maker->owner == Owner::Library),
                    "uses a part of its own block that nothing has set");
}

Evidence goesOnInHost(Suspect &crash) {
  if (!followsOtherOutcome(crash) || outermostOfLibrary(crash.frames))
    return {};
  // A block that is older than the call is not its result.
  const auto block = crash.session.sandbox.diagnose().block;
  return evidenceIf(!(block && block->captured && block->isFreed),
                    "the host's own code goes on", crash.session.plan.function);
}

/// The library has to cope with what a careful host does after a failure: the
/// calls that it only makes then, and its usual clean-up.
Evidence goesOnInLibrary(Suspect &crash) {
  Session &session = crash.session;
  const Frame *entry = outermostOfLibrary(crash.frames);
  if (!entry || !followsOtherOutcome(crash) || !hasPlainlyFailed(session) ||
      crash.finding.kind == "double-free" || seemsForCleanUp(*entry))
    return {};
  const bool isNoted = session.firstPointerOf(*entry) != 0;
  session.runUnchanged();
  if ((isNoted && session.firstPointerOf(*entry) == 0) ||
      releasesInCapturedRun(session, *entry))
    return {};
  return Texts{fmt::format("the host goes on to call '{}'",
                           qualifiedName(entry->function)),
               session.plan.function};
}

/// A host that knows its input may not check which type of object it got. A
/// fault behind a call through a pointer still counts, since such dispatch is
/// meant for every type.
Evidence passesOtherType(Suspect &crash) {
  const Session &session = crash.session;
  const Fault fault = session.execution.fault.kind;
  if (!session.hasRunHost() || !crash.site ||
      crash.site->owner != Owner::Library || fault == Fault::Leak ||
      fault == Fault::StackOverflow || fault == Fault::DoubleFree)
    return {};
  const Frame *entry = entryOf(session, crash.frames, crash.site);
  if (!entry || !session.gotOtherKindOfObject(*entry) ||
      seemsForCleanUp(*entry))
    return {};
  return evidenceIf(isReachedDirectly(session, *entry),
                    qualifiedName(entry->function));
}

Evidence usesOwnRelease(Suspect &crash) {
  Session &session = crash.session;
  const Finding &finding = crash.finding;
  if (finding.kind == "leak")
    return {};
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
  const std::string usualReleaser =
      findReleaser(session, *block, true, std::nullopt);
  crash.input ? session.run(*crash.input) : session.runUnchanged();
  const std::string releaser =
      findReleaser(session, *block, isInRealRun, usualReleaser);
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
  return Texts{qualifiedName(releaser)};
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
