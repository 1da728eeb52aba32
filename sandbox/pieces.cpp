// One execution as several calls of the point, each with a piece of the data.
#include "sandbox/loading/arguments.h"
#include "sandbox/memory/shadow.h"
#include "sandbox/sandbox.h"

#include "capture/image/queries/snapshot_call.h"

namespace invivo::sandbox {

void Sandbox::runInPieces(const Layout &layout, std::vector<FieldValue> values,
                          const std::vector<std::uint64_t> &pieces) {
  const Field &field = layout.back();
  const Feeding &feeding = field.feeding;
  const std::string whole = values.front().toString(layout.front());
  std::string_view rest = whole;
  // A function may change those that it gets on the stack.
  constexpr std::uint64_t mostArgumentBytes = 64;
  char *const arguments = pointerAt<char>(stackArgumentsOf(snapshot.registers));
  const std::string given(
      arguments,
      std::min(mostArgumentBytes, guestStack.end - addressOf(arguments)));
  const auto setPiece = [&](std::uint64_t size) {
    values.front().bytes = rest.substr(0, size);
    values.front().quantity = size;
    rest.remove_prefix(size);
    for (const Field &one : layout)
      if (one.place.root.kind == Location::Kind::Stack ||
          (!one.ties.empty() &&
           one.ties.front().place.root.kind == Location::Kind::Stack))
        given.copy(arguments, given.size());
    return setArguments(layout, values);
  };

  const bool goesOn = std::exchange(continuation.goesOn, false);
  std::uint64_t sum = 0;
  poison(forbidden, Poison::ByHand);
  beginExecution();
  for (const std::uint64_t size : pieces) {
    if (!setPiece(size))
      return;
    pieceAddresses.push_back(fieldAddresses.front());
    if (field.place.root.kind != Location::Kind::Unknown)
      setNumber(field.place, 0, registers);
    continueExecution(registers, code.entry);
    if (execution.ending != Ending::Returned)
      return;
    const Wide result =
        feeding.bits == 0
            ? 0
            : NumberFormat{feeding.bits, true}.numberOf(continuation.result);
    pieceResults.push_back(result);
    // No careful caller goes on after a failure.
    if (feeding.returnsLength ? result != size
                              : result < feeding.least || result > feeding.most)
      return;
    sum += continuation.result;
  }
  if (!setPiece(rest.size()))
    return;
  continuation.goesOn = goesOn;
  continuation.result = Continuation::noResult;
  continuation.earlierResults = feeding.sumsResults ? sum : 0;
  continueExecution(registers, code.entry);
}

} // namespace invivo::sandbox
