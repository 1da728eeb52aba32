// Faults that come of the sandbox or of this machine. Programs often mishandle
// a failure that a real system would not give.
#include "tools/triage/judge/experiments.h"

#include <seccomp.h>

// An exported target lacks it where libseccomp is only a shared library.
#pragma weak seccomp_syscall_resolve_num_arch

namespace invivo::worker {
namespace {

using sandbox::Refusal;

/// The fault's kind and its stack, for comparing two runs. A timeout or a stack
/// overflow can strike anywhere, so those go by kind alone.
std::vector<Address> outlineOf(const sandbox::Execution &execution) {
  std::vector<Address> outline = {static_cast<Address>(execution.ending),
                                  static_cast<Address>(execution.fault.kind)};
  if (execution.fault.kind != sandbox::Fault::Timeout &&
      execution.fault.kind != sandbox::Fault::StackOverflow)
    for (const auto &frame :
         std::span(execution.trace.frames).first(execution.trace.depth))
      outline.push_back(frame.address);
  return outline;
}

/// The first refused system call that the fault may depend on. It depends on
/// none if it stays the same when those calls are made to succeed. Afterwards
/// the last execution is as it was.
std::optional<Refusal> findNeededRefusal(Session &session) {
  const sandbox::Execution &execution = session.execution;
  const std::vector refused(execution.refusedCalls().begin(),
                            execution.refusedCalls().end());
  if (refused.empty())
    return std::nullopt;
  // Repeating a timeout is too slow while fuzzing. The replay that confirms it
  // decides.
  if (execution.fault.kind == sandbox::Fault::Timeout &&
      !session.mayRepeatHangs)
    return refused.front();
  const std::vector<Address> outline = outlineOf(execution);
  const Session::Repeater repeat = session.repeater();
  const auto isOrdinary = [&](const Refusal &refusal) {
    return refusal.isAmong(session.capturedRefusals());
  };
  std::optional<Refusal> needed;
  std::vector<Refusal> granted;
  std::vector<Refusal> now = refused;
  // A call that is granted can lead on to others.
  constexpr unsigned mostRounds = 4;
  for (unsigned round = 0; !needed; ++round) {
    const std::size_t before = granted.size();
    for (const Refusal &refusal : now)
      if (refusal.canBeGranted && !refusal.isAmong(granted))
        granted.push_back(refusal);
      else if (const auto odd = std::ranges::find_if_not(refused, isOrdinary);
               odd != refused.end() && !isOrdinary(refusal))
        needed = *odd;
    if (needed || granted.size() == before)
      break;
    repeat(granted);
    if (round == mostRounds || outlineOf(execution) != outline)
      needed = granted.front();
    now.assign(execution.refusedCalls().begin(),
               execution.refusedCalls().end());
  }
  repeat({});
  return needed;
}

} // namespace

RefusedCall describeRefusal(const Refusal &refusal) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      &seccomp_syscall_resolve_num_arch
          ? seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64,
                                             static_cast<int>(refusal.number))
          : nullptr,
      std::free);
  return {name ? name.get() : std::to_string(refusal.number),
          std::string(refusal.path()), refusal.isOfUnknownPath,
          refusal.isAfterCall};
}

/// Corrupting memory is a bug however the program got there.
Evidence needsRefusal(Suspect &crash) {
  const auto refusal = crash.finding.isMemoryError
                           ? std::nullopt
                           : findNeededRefusal(crash.session);
  if (!refusal)
    return {};
  const RefusedCall call = describeRefusal(*refusal);
  return Texts{crash.session.redact(call.describe()), call.remedy()};
}

Evidence hasHandler(Suspect &crash) {
  return evidenceIf(crash.session.execution.fault.mayBeMeant &&
                    !crash.finding.isMemoryError);
}

Evidence lacksInstruction(Suspect &crash) {
  return evidenceIf(crash.session.execution.fault.isUnknownInstruction);
}

} // namespace invivo::worker
