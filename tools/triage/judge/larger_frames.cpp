// The guards around local variables make frames several times larger. So a
// recursion can overflow the stack here, though its own limit suits real
// frames.
#include "sandbox/memory/shadow.h"
#include "tools/triage/judge/data.h"
#include "tools/triage/judge/sequence_crash.h"

namespace invivo::worker {
namespace {

/// By many frames, and not by a large array.
bool overflowsStack(Session &session, std::string_view input) {
  const sandbox::Execution &execution = session.run(input);
  return execution.hasFault(sandbox::Fault::StackOverflow) &&
         execution.trace.depth == execution.trace.frames.size();
}

/// Of the stack that the last execution has overflowed: the part that is not
/// guards.
double shareOfRealFrames(const Session &session) {
  using sandbox::Poison;
  const auto &frames = session.execution.trace.frames;
  // The innermost may not have been set up.
  const AddressRange stack = {frames[2].stackPointer,
                              frames.back().stackPointer};
  std::uint64_t guards = 0;
  for (Address at = stack.begin; at < stack.end; at += sandbox::shadowGranule)
    if (const auto poison = static_cast<Poison>(*sandbox::shadowOf(at));
        poison == Poison::StackLeft || poison == Poison::StackMiddle ||
        poison == Poison::StackRight)
      guards += sandbox::shadowGranule;
  return 1 - static_cast<double>(guards) / static_cast<double>(stack.size());
}

/// Whether it overflows, ends well with more stack, and then needs so little
/// that frames with no guards would fit the limit.
bool fitsWithoutGuards(Session &session, std::string_view input) {
  using sandbox::Ending;
  if (!overflowsStack(session, input) ||
      !session.sandbox.stack().contains(
          session.execution.trace.frames.back().stackPointer))
    return false;
  const double share = shareOfRealFrames(session);
  session.sandbox.hasSpareStack = true;
  const Ending ending = session.run(input).ending;
  session.sandbox.hasSpareStack = false;
  const bool hasEnded = ending == Ending::Returned ||
                        ending == Ending::Escaped || ending == Ending::Exited ||
                        (session.hasLeftCall() && ending != Ending::Faulted);
  return hasEnded &&
         share * static_cast<double>(session.sandbox.countStackBytes()) <
             static_cast<double>(session.sandbox.stack().size());
}

/// The length of the shortest start of the datum that overflows.
std::size_t findLeastLength(Session &session, const Datum &datum) {
  std::size_t good = 0;
  std::size_t bad = datum.bytes.size();
  while (bad - good > 1 + bad / 32) {
    const std::size_t middle = (good + bad) / 2;
    (overflowsStack(session, datum.inputWith(datum.bytes.substr(0, middle)))
         ? bad
         : good) = middle;
  }
  return bad;
}

/// Whether some part of the input's longest datum deepens the recursion when it
/// is repeated, but only up to a bound.
bool hasBoundedDepth(Session &session, std::string_view input) {
  // Twice overflows, so with no bound these need six times the limit.
  constexpr std::size_t repeats = 12;
  // The part has to be a whole number of levels.
  constexpr std::size_t longestLevel = 32;
  const std::vector<Datum> data = dataOf(session, input);
  const auto longest = std::ranges::max_element(
      data, {}, [](const Datum &one) { return one.bytes.size(); });
  if (longest == data.end() || !fitsWithoutGuards(session, input))
    return false;
  const std::size_t least = findLeastLength(session, *longest);
  const std::size_t head = least / 16;
  const std::size_t mostPart = least * 3 / 4 - head;
  for (std::size_t less = 0; less < std::min(longestLevel, mostPart); ++less) {
    const auto repeated = [&](std::size_t count) {
      std::string bytes = longest->bytes.substr(0, head);
      while (count-- > 0)
        bytes.append(longest->bytes, head, mostPart - less);
      return bytes;
    };
    if (!overflowsStack(session, longest->inputWith(repeated(2))))
      continue;
    const std::string bytes = repeated(repeats);
    const std::string longer = longest->inputWith(bytes);
    // A bound on the datum's length is none on the depth.
    const bool isWhole =
        std::ranges::any_of(dataOf(session, longer), [&](const Datum &one) {
          return one.bytes.size() + one.elementSize > bytes.size();
        });
    return isWhole && fitsWithoutGuards(session, longer);
  }
  return false;
}

} // namespace

Evidence needsLargerFrames(Suspect &crash) {
  return evidenceIf(crash.finding.kind == "stack-overflow" && crash.input &&
                    hasBoundedDepth(crash.session, *crash.input));
}

Evidence needsLargerFrames(SequenceCrash &crash) {
  return evidenceIf(crash.finding.kind == "stack-overflow" &&
                    hasBoundedDepth(crash.session, crash.session.codec->encode(
                                                       crash.sequence)));
}

} // namespace invivo::worker
