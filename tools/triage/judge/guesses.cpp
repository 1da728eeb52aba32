// Faults that may come of what inference assumed, and not of a bug.
#include "tools/triage/judge/doubts.h"

#include "capture/image/queries/snapshot_call.h"
#include "tools/triage/judge/verdict.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// Whether the fault is at the edge of a block or global that existed before
/// the call and is one of its arguments.
bool overflowsOtherArgument(const Session &session) {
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

std::string findDoubt(const Session &session, Finding &finding) {
  const Plan &plan = session.plan;
  const std::vector<FieldValue> &values = session.lastValues();
  if (plan.isInner && !values.empty())
    return fmt::format("'{}' is an inner function, whose callers may rule out "
                       "this input; if they do not, name it with --point",
                       plan.function);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Field &field = plan.layout[i];
    if (field.kind == Field::Kind::File && session.hasLeftCall() &&
        !finding.isMemoryError && wasPartlyRead(session, field))
      return fmt::format(
          "the host had already read from the file '{}', and may "
          "have checked its captured content",
          field.name);
    if (!field.isInMemory() || field.isGiven)
      continue;
    if (values[i].quantity == 0 && values[i].capturedQuantity != 0 &&
        isAssertionOfPoint(session, finding)) {
      finding.verdict.repair = {Repair::Kind::NotEmpty, field.name};
      return fmt::format("'{0}' seems to require that '{1}' is not empty; if "
                         "so, add the constraint 'len({1}) > 0'",
                         plan.function, field.name);
    }
    // Inference only sets this bound beside a pointer of unknown size.
    if (field.domain.least < field.domain.most &&
        field.domain.most == values[i].capturedQuantity &&
        finding.isMemoryError && overflowsOtherArgument(session))
      return fmt::format("it overflows an argument that has no length, which "
                         "the host may have sized to suit the captured '{}'",
                         field.name);
  }
  // Options often lift a limit on purpose.
  const Field *number = session.changedGuess();
  if (!number || finding.isMemoryError)
    return {};
  return fmt::format("it needs another value of '{0}' than the host's, which "
                     "may ask for it; if not, list '{0}' under 'fuzz' in a "
                     "configuration",
                     number->name);
}

} // namespace

void doubtFromPlan(const Session &session, Finding &finding) {
  finding.verdict.doubt = findDoubt(session, finding);
}

void doubtFromProbes(Session &session, const std::string &input,
                     Finding &finding) {
  const auto refutation = probe(session).finding;
  if (refutation &&
      (refutation->id == finding.id || refutation->input == input))
    finding.verdict.doubt = refutation->verdict.doubt;
}

/// An option that makes the function accept what it otherwise turns down may be
/// the caller's promise that no check is needed.
void doubtFromOptions(Session &session, const std::string &input,
                      Finding &finding) {
  const Plan &plan = session.plan;
  const auto variants = withOneOptionRestored(session, input);
  if (finding.isDoubtful() || plan.resultBits == 0 || variants.empty())
    return;
  session.sandbox.setUntil({});
  const auto goOnAgain =
      gsl::finally([&] { session.sandbox.setUntil(plan.until); });
  session.runUnchanged();
  for (const auto &[variant, repair] : variants)
    if (const Ending ending = session.run(variant).ending;
        ending == Ending::Escaped ||
        (ending == Ending::Returned && session.hasOtherOutcome())) {
      finding.verdict.doubt = fmt::format(
          "it needs another value of '{0}' than the host's, without which the "
          "input seems to be rejected; if that value turns off no check, list "
          "'{0}' under 'fuzz' in a configuration",
          repair.argument);
      finding.verdict.repair = repair;
      return;
    }
}

} // namespace invivo::worker
