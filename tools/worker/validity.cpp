#include "tools/worker/validity.h"

#include "capture/collector/known_code.h"
#include "capture/image/snapshot_call.h"
#include "sandbox/checks/heap.h"
#include "sandbox/kernel/mappings.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/waypoints/records.h"

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;

/// The last execution's arguments and result, and the memory as it left it.
class ReturnedCall : public SnapshotCall {
public:
  explicit ReturnedCall(const Session &session)
      : SnapshotCall(session.image, session.snapshot),
        registers(session.sandbox.givenRegisters()) {}

  std::uint64_t word(Location location) const override {
    if (location == resultLocation)
      return continuation.result;
    return location.kind == Location::Kind::Stack
               ? SnapshotCall::word(location)
               : *registerAt(registers, location);
  }

  Extent extentOf(Address address) const override {
    if (!sandbox::heap.isAllReadable() || sandbox::mappings->hasHiddenPages)
      return {};
    if (const auto block = sandbox::heap.findNear(address))
      return block->range.contains(address) && !block->isFreed
                 ? Extent{block->range, true}
                 : Extent();
    if (const auto mapped = sandbox::mappingHolding(address); mapped.size() > 0)
      return {mapped};
    Extent extent = SnapshotCall::extentOf(address);
    // The execution may have unmapped some of it.
    Address &end = extent.range.end;
    end = sandbox::journal.firstSurrendered({address, std::max(address, end)});
    return address < end ? extent : Extent();
  }

  std::string read(AddressRange range) const override {
    return {pointerAt<char>(range.begin), range.size()};
  }

private:
  const Registers &registers;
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
    : session(session), hasAssumptions(sandbox::waypointState.assumptions != 0),
      ending(execution.ending), status(execution.status) {}

Result<Validity> Validity::learn(const Session &session) {
  Validity validity(session);
  const std::vector<std::string> &texts = session.request.waypoints.validRules;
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
      if (isResult && session.request.plan.resultBits == 0)
        return fail("'{}' in 'valid' cannot be tested, as the result of '{}' "
                    "is neither an integer nor a pointer; call invivo_assume "
                    "in the code instead",
                    text, session.request.plan.function);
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
  return execution.ending == ending &&
         (ending != Ending::Exited || execution.status == status);
}

std::optional<bool> Validity::ofLastExecution() const {
  if (sandbox::waypointState.assumptions & WaypointState::hasAssumedWrongly)
    return false;
  if (rules.empty())
    return hasAssumptions || isLikeCaptured();
  if (continuation.result == sandbox::Continuation::noResult)
    return false;
  if (readsMemory && continuation.hasLeftCall)
    return std::nullopt;
  const ReturnedCall call(session);
  return std::ranges::all_of(rules, [&](const ResolvedConstraint &rule) {
    return holdsIn(rule, call);
  });
}

} // namespace invivo::worker
