// Overruns of an argument whose length does not mean what it seems to.
#include "tools/triage/judge/experiments.h"

#include "typesys/inference/probes.h"

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// With all else as captured, so this is what the real call does.
bool needsLargerUnits(Session &session, const Field &field) {
  if (field.kind != Field::Kind::Output || field.isGiven)
    return false;
  const std::size_t index = &field - session.plan.layout.data();
  const auto untilReturn = session.endAtReturn();
  Texts fields = session.captured;
  return countsLargerUnits([&](std::uint64_t length, std::uint64_t room) {
    fields[index] = encodeNumber(field, length);
    session.runWithOnly(index, encodeInput(fields),
                        (room - length) * field.elementSize);
    return session.execution.ending == Ending::Faulted;
  });
}

/// A number beside a string may cover it by chance. Then the call goes as far
/// as the terminator, wherever that is.
bool needsTerminator(Session &session, const Field &field) {
  const std::size_t index = &field - session.plan.layout.data();
  Texts fields = session.captured;
  if (field.kind != Field::Kind::Buffer || !field.isGuess ||
      field.ties.empty() || fields[index].find('\0') == std::string::npos)
    return false;
  const auto overruns = [&] {
    session.run(encodeInput(fields));
    return session.overrunArgument() == &field;
  };
  std::ranges::replace(fields[index], '\0', 'a');
  if (!overruns())
    return false;
  fields[index].back() = '\0';
  return !overruns();
}

/// A length of 0 may ask for a size that the object knows. Then the call takes
/// just the captured size, though it keeps to any other length.
bool takesZeroForUsual(Session &session, const Field &field,
                       const std::string &input) {
  const std::size_t index = &field - session.plan.layout.data();
  const std::uint64_t usual = session.captured[index].size();
  constexpr std::uint64_t largestHeader = 16;
  if (field.kind != Field::Kind::Buffer || field.isGiven ||
      usual <= largestHeader || !session.fieldsOf(input)[index].empty())
    return false;
  const auto untilReturn = session.endAtReturn();
  const auto faults = [&](std::uint64_t size, std::uint64_t slack) {
    Texts fields = session.captured;
    fields[index].resize(size);
    return session.runWithOnly(index, encodeInput(fields), slack).ending ==
           Ending::Faulted;
  };
  return faults(0, usual - 1) && !faults(0, usual) &&
         !faults(field.elementSize, 0);
}

} // namespace

bool hasOtherMeasure(Suspect &crash, const Field &overrun) {
  Session &session = crash.session;
  return needsLargerUnits(session, overrun) ||
         needsTerminator(session, overrun) ||
         (crash.input && takesZeroForUsual(session, overrun, *crash.input));
}

} // namespace invivo::worker
