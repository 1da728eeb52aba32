// Faults that may come of what inference assumed, and not of a bug.
#include "tools/triage/judge/experiments.h"

#include "capture/image/queries/snapshot_call.h"
#include "tools/triage/judge/self_check.h"
#include "typesys/inference/probes.h"
#include "typesys/inputs/minimiser.h"

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// Whether the fault is at the edge of a block or global that existed before
/// the call and is one of its arguments.
bool isAtOlderArgument(const Session &session) {
  const sandbox::Diagnosis diagnosis = session.sandbox.diagnose();
  const auto &block = diagnosis.block;
  const Address start = block && block->captured && !block->isFreed
                            ? block->range.begin
                        : diagnosis.global ? diagnosis.global->address
                                           : 0;
  return start != 0 &&
         std::ranges::count(session.snapshot.registers.arguments, start) > 0;
}

/// Whether the host had begun to read the file before the capture. No real run
/// sees a file change between two reads.
bool wasPartlyRead(const Session &session, const Field &file) {
  const SnapshotCall call(session.image, session.snapshot);
  const Surroundings &saved = session.surroundings;
  const SavedNode *node = findSavedNode(
      saved,
      call.readString(call.valueAt(file.place).value_or(0)).value_or(""));
  return std::ranges::any_of(
      saved.descriptors, [&](const SavedDescriptor &open) {
        return &saved.nodes[open.node] == node && open.offset > 0;
      });
}

/// Variants of the input, each with one guessed number or flag set back to its
/// captured value.
std::vector<std::pair<std::string, Repair>>
withOneOptionRestored(const Session &session, const std::string &input) {
  const Layout &layout = session.plan.layout;
  const std::vector<std::string> fields = session.fieldsOf(input);
  std::vector<std::pair<std::string, Repair>> inputs;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    if (!field.isGuessedNumber())
      continue;
    const std::uint64_t given = decodeNumber(field, fields[i]);
    std::uint64_t changed = (given ^ decodeNumber(field, session.captured[i])) &
                            field.domain.changingBits;
    while (changed != 0) {
      const bool hasFlags = ~field.domain.changingBits != 0;
      const std::uint64_t part = hasFlags ? changed & -changed : changed;
      changed ^= part;
      std::vector<std::string> restored = fields;
      restored[i] = encodeNumber(field, given ^ part);
      inputs.emplace_back(
          encodeInput(restored),
          hasFlags ? Repair{Repair::Kind::KeepFlags, field.name, part}
                   : Repair{Repair::Kind::AvoidValue, field.name, given});
    }
  }
  return inputs;
}

/// Whether the assertion fails with that field at that size, whatever it holds.
bool failsAtSize(const Suspect &crash, std::vector<std::string> fields,
                 std::size_t index, std::size_t size) {
  Session &session = crash.session;
  const std::string &captured = session.captured[index];
  return std::ranges::all_of(
      Texts{captured.empty() ? "0" : captured, "a", "\n", "\xff"},
      [&](const std::string &pattern) {
        fields[index].clear();
        while (fields[index].size() < size)
          fields[index] += pattern;
        fields[index].resize(size);
        session.run(encodeInput(fields));
        const auto again = identifyFault(session);
        return again && again->id == crash.finding.id;
      });
}

} // namespace

Evidence isAtInnerPoint(Suspect &crash) {
  const Plan &plan = crash.session.plan;
  return evidenceIf(plan.isInner && !crash.session.lastValues().empty(),
                    plan.function,
                    "list its arguments under 'fuzz' in a [[point]] of a "
                    "configuration, or give --point and a --constraint");
}

Evidence changesReadFile(Suspect &crash) {
  const Session &session = crash.session;
  if (session.hasLeftCall() && !crash.finding.isMemoryError &&
      !session.lastValues().empty())
    for (const Field &field : session.plan.layout)
      if (field.kind == Field::Kind::File && wasPartlyRead(session, field))
        return Texts{field.name};
  return {};
}

Evidence overflowsOtherArgument(Suspect &crash) {
  const std::vector<FieldValue> &values = crash.session.lastValues();
  for (std::size_t i = 0; i < values.size() && crash.finding.isMemoryError; ++i)
    // Inference only sets this bound beside a pointer of unknown size.
    if (const Field &field = crash.session.plan.layout[i];
        field.isInMemory() && !field.isGiven &&
        field.domain.least < field.domain.most &&
        field.domain.most == values[i].capturedQuantity &&
        isAtOlderArgument(crash.session))
      return Texts{field.name};
  return {};
}

/// A length is the caller's to choose, but content is not.
Evidence assertsOnLength(Suspect &crash) {
  Session &session = crash.session;
  if (!crash.input || crash.finding.kind != "abort" ||
      !isAssertion(session.execution) || session.hasLeftCall())
    return {};
  const Texts fields =
      fieldsOf(session.plan.layout, *crash.input, session.captured);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field &field = session.plan.layout[i];
    const std::size_t captured = session.captured[i].size();
    const auto failsAt =
        std::bind_front(failsAtSize, std::cref(crash), fields, i);
    if (!field.isInMemory() || field.isGiven || fields[i].size() == captured ||
        !failsAt(fields[i].size()) || failsAt(captured))
      continue;
    if (captured > 0 && failsAt(captured - field.elementSize) &&
        failsAt(captured + field.elementSize) && failsAt(2 * captured))
      crash.repair = {Repair::Kind::SameLength, field.name};
    else if (failsAt(0))
      crash.repair = {Repair::Kind::NotEmpty, field.name};
    return Texts{fmt::format("length of '{}'", field.name)};
  }
  return {};
}

/// Options often lift a limit on purpose.
Evidence needsOtherOption(Suspect &crash) {
  const Field *number = crash.session.changedGuess();
  // A plain integer may be the size or the type of the data's elements.
  if (!number || (crash.finding.isMemoryError &&
                  !(number->isObserved && (crash.session.overrunArgument() ||
                                           isAtOlderArgument(crash.session)))))
    return {};
  return Texts{number->name, "which may ask for it"};
}

/// An option that makes the function accept what it otherwise turns down may be
/// the caller's promise that no check is needed.
Evidence liftsCheck(Suspect &crash) {
  Session &session = crash.session;
  if (!crash.input || session.plan.resultBits == 0)
    return {};
  const auto variants = withOneOptionRestored(session, *crash.input);
  if (variants.empty())
    return {};
  const auto untilReturn = session.endAtReturn();
  session.runUnchanged();
  for (const auto &[variant, repair] : variants)
    if (const Ending ending = session.run(variant).ending;
        ending == Ending::Escaped ||
        (ending == Ending::Returned && session.hasOtherOutcome())) {
      crash.repair = repair;
      return Texts{repair.argument,
                   "without which the input seems to be rejected"};
    }
  return {};
}

/// A function that turns down what is far out of range has taken the check upon
/// itself. One that does not leaves it to its callers.
Evidence leavesNumberUnchecked(Suspect &crash) {
  Session &session = crash.session;
  if (!crash.input || crash.finding.kind == "leak")
    return {};
  const Texts given = session.fieldsOf(*crash.input);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Field &field = session.plan.layout[i];
    if (!field.isGuessedNumber() || !field.isObserved ||
        given[i] == session.captured[i])
      continue;
    Texts fields = given;
    for (const Wide value : farValuesOf(field)) {
      fields[i] = encodeNumber(field, value);
      if (session.run(encodeInput(fields)).ending == Ending::Faulted)
        return Texts{fmt::format("'{}'", field.name), "nothing checks"};
    }
  }
  return {};
}

Evidence asksForTooMuch(Session &session, std::string_view input,
                        const Finding &finding) {
  const bool isHang = finding.kind == "timeout";
  if (!session.hasChangedCommandLine() ||
      !(isHang || finding.kind == "out-of-memory"))
    return {};
  const auto withCaptured = [&](bool options) {
    Texts fields = session.fieldsOf(input);
    for (std::size_t i = 0; i < fields.size(); ++i)
      if ((session.plan.layout[i].kind == Field::Kind::CommandLine) == options)
        fields[i] = session.captured[i];
    return encodeInput(fields);
  };
  constexpr std::uint64_t partOfTime = 8;
  const std::uint64_t given = session.timeoutMicroseconds;
  session.timeoutMicroseconds /= partOfTime;
  const sandbox::Execution &twin = session.run(withCaptured(false));
  const bool isAskedFor = twin.hasRunOutOfTime() ||
                          twin.ending == Ending::OutOfSteps ||
                          twin.hasFault(sandbox::Fault::OutOfMemory);
  session.timeoutMicroseconds = given;
  const bool needsOptions =
      !isHang && !isAskedFor &&
      !session.run(withCaptured(true)).hasFault(sandbox::Fault::OutOfMemory);
  if (!isHang)
    session.run(input);
  return evidenceIf(isAskedFor || needsOptions, "options",
                    isAskedFor ? "which takes as much with the captured files"
                               : "which may lift a limit");
}

/// The captured call may have the same fault, either as the real run did or
/// only here.
Evidence failsUnchanged(Suspect &crash) {
  if (!crash.input)
    return {};
  crash.session.runUnchanged();
  const auto own = identifyFault(crash.session);
  if (!own || !own->isAt(crash.finding))
    return {};
  const auto objection = objectToReplay(crash.session);
  crash.remarks.insert(crash.remarks.begin(), "The captured call has it too.");
  return evidenceIf(!own->isSilent() && (!objection || !objection->finding));
}

} // namespace invivo::worker
