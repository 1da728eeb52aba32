#include "tools/worker/fuzzing/validity.h"

#include "capture/collector/code/known_code.h"
#include "tools/session/guest_call.h"

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// The last execution's arguments and result, and the memory as it left it.
class ReturnedCall : public GuestCall {
public:
  using GuestCall::GuestCall;

  std::uint64_t word(Location location) const override {
    if (location == resultLocation)
      return session.continuation.result;
    return location.kind == Location::Kind::Stack
               ? SnapshotCall::word(location)
               : *registerAt(session.sandbox.givenRegisters(), location);
  }
};

Result<Signature> readSignature(const Session &session) {
  const SourceFile &source = session.image.pointSource(session.snapshot);
  Program program;
  return program.signatureOf(
      addSourceFile(program, source.functions, source.bitcode),
      session.point.linkageName);
}

} // namespace

Validity::Validity(const Session &session)
    : session(session), hasAssumptions(session.waypointState.assumptions != 0),
      ending(session.execution.ending), status(session.execution.status) {}

Result<Validity> Validity::learn(const Session &session) {
  Validity validity(session);
  const std::vector<std::string> &texts = session.setup.waypoints.validRules;
  if (!texts.empty())
    validity.signature = withResult(INVIVO_TRY(readSignature(session)));
  const SnapshotCall captured(session.image, session.snapshot);
  const ReturnedCall returned(session);
  for (const std::string &text : texts) {
    ResolvedConstraint &rule = validity.rules.emplace_back(INVIVO_TRY(
        resolve(INVIVO_TRY(parseConstraint(text)), validity.signature)));
    for (Quantity *side : {&rule.left, &rule.right}) {
      const Place &place = side->operand.place;
      const bool isResult = place.root == resultLocation;
      if (isResult && session.plan.resultBits == 0)
        return fail("'{}' in 'valid' cannot be tested, as the result of '{}' "
                    "is neither an integer nor a pointer; call invivo_assume "
                    "in the code instead",
                    text, session.plan.function);
      if (side->isCaptured)
        *side = {
            .constant =
                valueIn(*side, isResult ? returned : captured).value_or(0)};
      validity.readsMemory |=
          !side->isConstant() && (side->measure != Term::Measure::Value ||
                                  !side->operand.isInRegister());
    }
  }
  return validity;
}

bool Validity::isLikeCaptured() const {
  if (session.capturedResult)
    return session.lastResult() && !session.hasOtherOutcome();
  // Where only the host tells, as by its exit status.
  return session.execution.ending == ending &&
         (ending != Ending::Exited || session.execution.status == status);
}

std::optional<bool> Validity::ofLastExecution() const {
  if (session.waypointState.assumptions & WaypointState::hasAssumedWrongly)
    return false;
  if (rules.empty())
    return hasAssumptions || isLikeCaptured();
  if (session.continuation.result == sandbox::Continuation::noResult)
    return false;
  if (readsMemory && session.hasLeftCall())
    return std::nullopt;
  const ReturnedCall call(session);
  return std::ranges::all_of(rules, [&](const ResolvedConstraint &rule) {
    return holdsIn(rule, call);
  });
}

} // namespace invivo::worker
