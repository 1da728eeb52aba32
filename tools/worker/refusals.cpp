#include "tools/worker/refusals.h"

#include <seccomp.h>

namespace invivo::worker {
namespace {

using sandbox::execution;
using sandbox::Refusal;

/// Its kind and the calls that led to it. Time runs out anywhere.
std::vector<Address> outlineOfFault() {
  std::vector<Address> outline = {static_cast<Address>(execution.ending),
                                  static_cast<Address>(execution.fault.kind)};
  if (execution.fault.kind != sandbox::Fault::Timeout &&
      execution.fault.kind != sandbox::Fault::StackOverflow)
    for (const auto &frame :
         std::span(execution.trace.frames).first(execution.trace.depth))
      outline.push_back(frame.address);
  return outline;
}

} // namespace

std::string systemCallName(long number) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64,
                                       static_cast<int>(number)),
      std::free);
  return name ? name.get() : std::to_string(number);
}

RefusedCall describeRefusal(const Refusal &refusal) {
  return {systemCallName(refusal.number), std::string(refusal.path()),
          refusal.isOfUnknownPath, refusal.isAfterCall};
}

std::string nameRefusal(const Refusal &refusal) {
  return fmt::format(
      "the system call '{}'{}", systemCallName(refusal.number),
      refusal.path().empty() ? "" : fmt::format(" on '{}'", refusal.path()));
}

std::optional<Refusal> findNeededRefusal(Session &session) {
  const std::vector refused(execution.refusedCalls().begin(),
                            execution.refusedCalls().end());
  if (refused.empty())
    return std::nullopt;
  // The replay of each timeout will tell.
  if (execution.fault.kind == sandbox::Fault::Timeout &&
      session.request.task != Request::Task::Replay)
    return refused.front();
  const std::vector<Address> outline = outlineOfFault();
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
    if (round == mostRounds || outlineOfFault() != outline)
      needed = granted.front();
    now.assign(execution.refusedCalls().begin(),
               execution.refusedCalls().end());
  }
  repeat({});
  return needed;
}

} // namespace invivo::worker
