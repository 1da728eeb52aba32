#include "tools/triage/judge/leaks.h"

#include "tools/triage/identity/hangs.h"
#include "tools/triage/judge/verdict.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Blocks;
using sandbox::Ending;

/// How many lost blocks to examine, and how many freed holders of each.
constexpr std::size_t mostTried = 4;

/// The first few, and then the first from each of a few more calls.
Blocks blocksToTry(const Blocks &lost) {
  Blocks blocks;
  for (const auto &block : lost)
    if (blocks.size() < mostTried ||
        (blocks.size() < 2 * mostTried &&
         std::ranges::count(blocks, block.caller,
                            &sandbox::Heap::Chunk::caller) == 0))
      blocks.push_back(block);
  return blocks;
}

/// A server's main never returns, but is done once it is idle.
bool hasLeftPoint(const Session &session) {
  const Ending ending = session.execution.ending;
  return ending == Ending::Returned || ending == Ending::Escaped ||
         (ending == Ending::Idle && session.plan.isOfInputs());
}

auto withoutFakeStack(Session &session) {
  return gsl::finally(
      [&session, before = std::exchange(session.usesFakeStack, 0)] {
        session.usesFakeStack = before;
        session.sandbox.setUntil(session.plan.until);
      });
}

} // namespace

LeakFinder::LeakFinder(Session &session) : session(session) {
  // A driver releases nothing that it is given.
  if (!session.setup.options.findsLeaks || session.caller)
    return;
  const auto restore = withoutFakeStack(session);
  session.sandbox.setUntil({});
  session.runUnchanged({.catchesEscapes = true});
  const bool returns = hasLeftPoint(session);
  auto lost = returns ? lostAtEnd() : Blocks();
  looksAtReturn = lost && lost->empty();
  hasOwnLeak = lost && !lost->empty();
  if (hasOwnLeak || !session.plan.until.goesOn)
    return;
  session.sandbox.setUntil(session.plan.until);
  if (session.runUnchanged().ending == Ending::Exited)
    if (lost = lostAtEnd(); lost && lost->empty())
      cleanStatus = session.execution.status;
}

std::optional<Blocks> LeakFinder::lostAtEnd() const {
  // A result register that the function does not use may hold a stale pointer,
  // so it is cleared.
  if (session.execution.ending == Ending::Returned)
    std::ranges::fill(std::span(session.endRegisters.results)
                          .subspan(session.plan.resultWords),
                      0);
  return sandbox::findLostBlocks(session.linked.code);
}

bool LeakFinder::isEscapeHosts() const {
  for (const Frame *frame : session.stacks.read(session.execution.trace))
    if (frame->owner != Frame::Owner::System)
      return session.stacks.isHostsOwn(*frame);
  return false;
}

bool LeakFinder::isLostNow(const Chunk &block) const {
  return session.execution.ending == Ending::Returned &&
         std::ranges::count(
             sandbox::findLostBlocks(session.linked.code).value_or(Blocks()),
             block.ordinal, &Chunk::ordinal) > 0;
}

bool LeakFinder::isLostInNativeCall(std::string_view input, const Chunk &block,
                                    Address slot) {
  if (slot == 0)
    return false;
  session.run(input, {.afterAllocation = block.ordinal, .returnSlot = slot});
  // A C function hardly ever has a second result.
  session.endRegisters.results[1] = 0;
  // After a failed allocation, such code may lose the block in a later call, as
  // setenv does.
  return isLostNow(block) || (block.ordinal < session.failingAllocation &&
                              session.heap.hasFailedAllocation());
}

/// True if it cannot be told.
bool LeakFinder::isHandedToHost(std::string_view input, const Chunk &block) {
  constexpr std::size_t mostCalls = 32;
  std::vector<Address> inner;
  while (inner.size() < mostCalls) {
    session.run(input,
                {.handedBlock = {block.address, block.address + block.size + 1},
                 .passedCalls = inner});
    if (!session.execution.hasFault(sandbox::Fault::Leak))
      return false;
    const Address slot = session.execution.fault.address;
    if (session.stacks.findWayOut(session.execution.trace) == slot)
      return true;
    inner.push_back(sandbox::callKey(slot));
  }
  return true;
}

bool LeakFinder::isLostWithHolder(
    std::string_view input, const Chunk &block,
    const std::function<Address(const sandbox::Trace &)> &findSlot) {
  session.run(input);
  std::vector<Address> holders = sandbox::findFreedHolders(block);
  holders.resize(std::min(holders.size(), mostTried));
  auto &watch = session.heap.watch;
  const auto stopWatching = gsl::finally([&] { watch.block = 0; });
  return std::ranges::any_of(holders, [&](Address holder) {
    watch.block = holder;
    session.run(input);
    const Address slot = findSlot(watch.freed);
    if (slot == 0)
      return false;
    session.run(input, {.afterRelease = holder, .returnSlot = slot});
    return isLostNow(block);
  });
}

/// Whether the host's callback frees the block from the same allocation site in
/// the captured run.
bool LeakFinder::isForCallbackToFree(const Chunk &block) {
  session.runUnchanged();
  auto &watch = session.heap.watch;
  const auto stopWatching = gsl::finally([&] { watch.block = 0; });
  for (const auto chunks : session.heap.chunks())
    for (const Chunk &like : chunks)
      if (like.isFreed && like.caller == block.caller && watch.block == 0)
        watch.block = like.address;
  if (watch.block == 0)
    return false;
  session.runUnchanged();
  const std::vector<const Frame *> frames = session.stacks.read(watch.freed);
  const auto library =
      std::ranges::find(frames, Frame::Owner::Library, &Frame::owner);
  return library != frames.end() &&
         std::any_of(frames.begin(), library, [&](const Frame *frame) {
           return session.stacks.isHostsOwn(*frame);
         });
}

std::optional<std::string> LeakFinder::findHostsPart(std::string_view input,
                                                     const Chunk &block,
                                                     const Blocks &lost,
                                                     bool isAtExit) {
  session.run(input, {.leakedAllocation = block.ordinal});
  if (!session.execution.hasFault(sandbox::Fault::Leak))
    return std::nullopt;
  const std::vector<const Frame *> frames =
      session.stacks.read(session.execution.trace);
  const auto host = std::ranges::find_if(frames, [&](const Frame *frame) {
    return session.stacks.isHostsOwn(*frame);
  });
  const Address slot = session.stacks.findWayOut(session.execution.trace);
  if (isLostInNativeCall(
          input, block,
          session.stacks.findWayOutOfNative(session.execution.trace)))
    return "the block is lost within one call of code without bitcode, such as "
           "the C library";
  // What a client can make a server lose is lost, whichever part has had it.
  if ((host == frames.end() && !isAtExit) ||
      (session.plan.isOfInputs() && isServer(session.surroundings.activity)))
    return "";
  if (host < std::ranges::find(frames, Frame::Owner::Library, &Frame::owner))
    return "the host's own code allocates the block";
  if (slot == 0)
    return std::nullopt;
  // The library has the server's loop, so the host has never had the block.
  if (session.run(input, {.afterAllocation = block.ordinal, .returnSlot = slot})
          .ending == Ending::Idle)
    return "";
  if (session.execution.ending != Ending::Returned)
    return std::nullopt;
  if (isLostNow(block) ||
      (!sandbox::isHeldByCaller(block, lost) &&
       isLostWithHolder(
           input, block,
           std::bind_front(&StackReader::findWayOut, &session.stacks)) &&
       !isHandedToHost(input, block)))
    return "";
  return "the library hands the block over";
}

std::optional<Finding> LeakFinder::blame(std::string_view input,
                                         const Chunk &block,
                                         std::string doubt) {
  if (doubt.empty() && isForCallbackToFree(block))
    doubt = "the host's own callback frees such a block in the captured run";
  // The runs that stop at a return leave the failed allocation's stack cut
  // short.
  if (session.failingAllocation != 0)
    session.run(input);
  session.run(input, {.leakedAllocation = block.ordinal});
  return identifyFault(
      session, doubt.empty() ? Verdict()
                             : Verdict::of(Assumption::HostsLeak, "", {doubt}));
}

std::optional<Finding> LeakFinder::findAt(const Until &until,
                                          std::string_view input) {
  session.sandbox.setUntil(until);
  session.run(input, {.catchesEscapes = !until.goesOn});
  if (until.goesOn ? session.execution.ending != Ending::Exited ||
                         !session.hasLeftCall() ||
                         session.execution.status != cleanStatus
                   : !hasLeftPoint(session))
    return std::nullopt;
  // A program that gives up need not clean up.
  if (session.plan.isOfInputs() && !until.goesOn &&
      session.lastResult() != session.capturedResult)
    return std::nullopt;
  const bool isLeftByHost =
      session.execution.ending == Ending::Escaped && isEscapeHosts();
  const Blocks lost = lostAtEnd().value_or(Blocks());
  // One missing clean-up often loses several blocks, so an input has one leak:
  // the sought one, or the first that is the library's and not accepted.

  std::optional<std::pair<Chunk, std::string>> chosen;
  bool isLibrarys = false;
  for (const Chunk &block : blocksToTry(lost)) {
    const auto hostsPart =
        isLeftByHost
            ? "the host's own callback leaves the library by a throw or a jump"
            : findHostsPart(input, block, lost, until.goesOn);
    if (!hostsPart)
      continue;
    if (!chosen)
      chosen = {block, *hostsPart};
    if (!hostsPart->empty())
      continue;
    auto finding = blame(input, block, "");
    if (!finding || finding->id == session.plan.soughtFinding)
      return finding;
    const bool isAccepted = session.setup.accepted.contains(finding->id);
    if (!isAccepted && session.plan.soughtFinding.empty())
      return finding;
    if (!isLibrarys)
      chosen = {block, ""};
    isLibrarys = true;
  }
  return chosen ? blame(input, chosen->first, chosen->second) : std::nullopt;
}

std::string LeakFinder::identifyExit(std::string_view input) {
  const auto restore = withoutFakeStack(session);
  const Chunk block{.address = session.execution.fault.address,
                    .ordinal = session.traps.leakedAllocation};
  const auto findSlots = [&](const sandbox::Trace &trace) {
    std::vector<std::pair<Address, const Frame *>> slots;
    for (std::size_t i = 0; i + 1 < trace.depth; ++i)
      if (const Frame *frame = session.stacks.frameAt(trace.frames[i].address);
          frame && frame->owner == Frame::Owner::Library && !frame->isNative)
        slots.emplace_back(trace.frames[i + 1].stackPointer - sizeof(Address),
                           frame);
    return slots;
  };
  const auto callers = findSlots(session.execution.trace);
  // Each member that a destructor forgets is a bug of its own.
  if (isLostWithHolder(input, block, [&](const sandbox::Trace &freed) {
        const auto slots = findSlots(freed);
        return slots.empty() ? 0 : slots.front().first;
      }))
    return {};
  auto &watch = session.heap.watch;
  const auto loser = std::ranges::find_if(callers, [&](const auto &caller) {
    session.run(input,
                {.afterAllocation = block.ordinal, .returnSlot = caller.first});
    return isLostNow(block);
  });
  // So is each block that a function allocates itself, and forgets.
  if (loser == callers.end() || loser == callers.begin())
    return {};
  // A way out is known by the last line at which it allocates or frees.
  watch.keepsLatest = true;
  session.run(input,
              {.afterAllocation = block.ordinal, .returnSlot = loser->first});
  watch.keepsLatest = false;
  for (const auto &[slot, frame] : findSlots(watch.latest))
    if (slot == loser->first)
      return identityIn(session).idOfCause("exit", {&frame, 1});
  return {};
}

std::optional<Finding> LeakFinder::find(std::string_view input) {
  const auto restore = withoutFakeStack(session);
  auto finding = looksAtReturn ? findAt({}, input) : std::nullopt;
  return finding || !cleanStatus ? finding : findAt(session.plan.until, input);
}

} // namespace invivo::worker
