#include "tools/worker/verdict.h"

#include "capture/collector/function_names.h"
#include "capture/image/compression.h"
#include "tools/worker/guesses.h"

#include <seccomp.h>

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;
using Owner = Frame::Owner;
using Stack = std::span<const Frame *const>;

/// Offsets from a null pointer.
constexpr Address nearNull = 16 * pageSize;

std::string_view errorOutput() {
  return {execution.errorOutput.data(), execution.errorOutputSize};
}

/// From the throw outwards if the abort is that of an uncaught exception, and
/// otherwise empty.
Stack throwingPart(Stack stack) {
  const auto thrower = std::ranges::find_if(stack, [](const Frame *frame) {
    return frame->function == "__cxa_throw" ||
           frame->function == "__cxa_rethrow" ||
           frame->function.starts_with("_ZSt17rethrow_exception");
  });
  if (thrower != stack.end())
    return {thrower, stack.end()};
  // One that reached a noexcept function has left its thrower behind.
  return errorOutput().find("terminate called after throwing") !=
                 std::string_view::npos
             ? stack
             : Stack();
}

/// The C library aborts on the overflows that it notices.
bool isCaughtOverflow() {
  return errorOutput().find(" detected ***") != std::string_view::npos;
}

/// The frame that names the finding. Recursion runs out of stack anywhere in or
/// below its cycle, so there it is the cycle's first function by name.
const Frame *chooseSite(Stack stack) {
  std::map<std::string_view, std::pair<const Frame *, unsigned>> seen;
  const Frame *innermost = nullptr;
  for (const Frame *frame : stack) {
    if (frame->owner == Owner::System || frame->file.empty())
      continue;
    if (execution.fault.kind != Fault::StackOverflow)
      return frame;
    innermost = innermost ? innermost : frame;
    auto &[outermost, count] = seen[frame->function];
    outermost = frame;
    ++count;
  }
  constexpr unsigned cycleRepeats = 8;
  for (const auto &[name, entry] : seen)
    if (entry.second >= cycleRepeats)
      return entry.first;
  return innermost;
}

/// Of the innermost frame that is anyone's.
Owner ownerOf(Stack stack) {
  for (const Frame *frame : stack)
    if (frame->owner != Owner::System)
      return frame->owner;
  return continuation.hasLeftCall ? Owner::Host : Owner::Library;
}

/// Holds no absolute line or path, so that it survives edits elsewhere and a
/// move.
std::string findingId(const Plan &plan, const std::string &kind,
                      const Frame *site, bool isDoubtful) {
  const Fault fault = execution.fault.kind;
  // A loop is caught at any of its instructions, or of its callees'.
  const std::string place =
      !site || fault == Fault::Timeout
          ? plan.point.linkageName
          : fmt::format("{} {} {}", Path(site->file).filename().string(),
                        site->function,
                        fault == Fault::StackOverflow
                            ? 0
                            : site->line - site->functionLine);
  return contentId(fmt::format("{} {} {}", kind, place, isDoubtful))
      .substr(0, 8);
}

/// Programs often give up, or trust, where a real system would not have failed.
std::string doubtFromSystemCall() {
  if (execution.fault.mayBeMeant)
    return "the program protected that page itself and has a handler for the "
           "fault, which invivo does not run";
  if (execution.refusedCalls().empty())
    return {};
  return fmt::format("it follows the system call '{}', which invivo does not "
                     "carry out",
                     systemCallName(execution.refusedCalls().front()));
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
std::string doubtFromHost(Session &session, Stack stack, const Frame *site) {
  const sandbox::FaultDetails &fault = execution.fault;
  const bool isNull = fault.kind == Fault::Segv && fault.address < nearNull;
  if (!continuation.hasLeftCall)
    return site && site->owner == Owner::Host &&
                   (isNull || fault.kind == Fault::Fpe)
               ? "the host's own callback uses what it is given without "
                 "checking it"
               : "";
  if (!site || site->owner == Owner::Host)
    return isNull || fault.kind == Fault::Fpe
               ? "the host's own code uses a result without checking it"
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

} // namespace

std::string systemCallName(long number) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64,
                                       static_cast<int>(number)),
      std::free);
  return name ? name.get() : std::to_string(number);
}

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
    return false;
  default:
    return true;
  }
}

std::optional<Finding> identifyFault(Session &session) {
  if (execution.ending != Ending::Faulted)
    return std::nullopt;
  const Fault fault = execution.fault.kind;
  const std::vector<const Frame *> frames =
      session.stacks.read(execution.trace);
  const Stack thrown = fault == Fault::Abort ? throwingPart(frames) : Stack();
  const Stack stack = thrown.empty() ? frames : thrown;
  const Frame *site = chooseSite(stack);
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
    finding.doubt = doubtFromSystemCall();
  if (!isMemoryError(finding) && finding.doubt.empty()) {
    finding.doubt = doubtFromHost(session, stack, site);
    finding.isHostsFault = !finding.doubt.empty();
  }
  if (finding.doubt.empty())
    finding.doubt = doubtFromPlan(session, finding);
  finding.id = findingId(plan, finding.kind, site, !finding.doubt.empty());
  return finding;
}

bool isAssertionOfPoint(const Session &session, const Finding &finding) {
  return execution.fault.kind == Fault::Abort &&
         errorOutput().find("Assertion") != std::string_view::npos &&
         finding.function == demangled(session.point.linkageName);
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

std::string describeEnding() {
  const char *subject = continuation.hasLeftCall ? "the host" : "the call";
  switch (execution.ending) {
  case Ending::Returned:
    return "the call returned";
  case Ending::Escaped:
    return "the call threw or jumped out to the host";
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
  return execution.fault.kind == Fault::Timeout
             ? "the host's own code was still running at the time limit"
             : "the host's own code aborted, which is not a finding";
}

bool isUnfinished() {
  return execution.ending == Ending::Blocked ||
         execution.ending == Ending::Abandoned;
}

} // namespace invivo::worker
