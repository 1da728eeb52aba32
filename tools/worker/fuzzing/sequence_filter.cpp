#include "tools/worker/fuzzing/sequence_filter.h"

#include "tools/triage/judge/reproducer.h"
#include "tools/triage/judge/verdict.h"
#include "tools/triage/triage.h"
#include "typesys/synthesis/reducer.h"

#include <gsl/util>

namespace invivo::worker {

using namespace synthesis;

Sequence SequenceFilter::madeCalls() const {
  Sequence made{session.sequence.followsCapturedCall};
  // The failure goes with its call, so that it stays when others are dropped.
  const std::uint32_t failing =
      session.heap.hasFailedAllocation() ? session.heap.failingAllocation : 0;
  const std::vector<MadeCall> &calls = session.caller->transcript.calls;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const bool hasFailure =
        failing > calls[i].earlierAllocations &&
        (i + 1 == calls.size() || failing <= calls[i + 1].earlierAllocations);
    made.calls.emplace_back(session.sequence.calls[calls[i].position])
        .failingAllocation =
        hasFailure ? failing - calls[i].earlierAllocations : 0;
  }
  return made;
}

bool SequenceFilter::callsTarget(const Sequence &sequence) const {
  return std::ranges::any_of(sequence.calls, [&](const synthesis::Call &call) {
    return session.drivers.all[call.driver].isTarget;
  });
}

/// Whether a short timeout lasts for the full time limit too. Each try is slow,
/// so only a few likely ones are made.
bool SequenceFilter::isLongHang(Finding finding, Sequence &sequence) {
  constexpr unsigned mostHangs = 4;
  const Driver &driver = session.drivers.all[sequence.calls.back().driver];
  if (driver.usage != Usage::Outer || driver.invents() ||
      std::ranges::none_of(driver.arguments, &Argument::hasContent) ||
      ++hangsLookedAt > mostHangs)
    return false;
  const auto hangs = [&](const Sequence &changed) {
    return recursIn(session, changed, finding);
  };
  Reducer{session.drivers, hangs}.dropCalls(sequence);
  if (!hangs(sequence))
    return false;
  judge(session, {}, finding);
  if (finding.isDoubtful())
    return false;
  session.setTimeout(false);
  const bool isLong = hangs(sequence);
  session.setTimeout(true);
  return isLong;
}

void SequenceFilter::note(Finding finding) {
  // Another input may show a doubtful one without its doubt.
  constexpr std::uint64_t firstLooks = 8;
  constexpr std::uint64_t lookPeriod = 128;
  Sequence sequence = madeCalls();
  if (sequence.calls.empty() || known.contains(finding.id) ||
      known.contains(finding.id + '~'))
    return;
  if (finding.failingAllocation != 0 && !finding.isMemoryError &&
      !session.setup.options.failsAllocations)
    return void(
        ++passedOver[Verdict::of(Assumption::UncheckedAllocation).rule]);
  const auto keepFailing = gsl::finally(
      [this, before = std::exchange(session.failingAllocation, 0)] {
        session.failingAllocation = before;
      });
  const Driver &driver = session.drivers.all[sequence.calls.back().driver];
  const bool isHang = finding.kind == "timeout";
  const std::string ofHang = hangId(driver.function);
  const std::uint64_t count =
      ++counts[{isHang ? ofHang : finding.id, sequence.calls.back().driver}];
  if (isHang) {
    if (count > 1 || known.contains(ofHang) || !isLongHang(finding, sequence))
      return void(++passedOver[Verdict::of(Assumption::SlowCalls).rule]);
  } else {
    if (count > firstLooks && count % lookPeriod != 0)
      return;
    const auto recurs = [&](const Sequence &changed) {
      return recursIn(session, changed, finding);
    };
    Reducer{session.drivers, recurs}.simplify(sequence);
    if (!recurs(sequence))
      return void(++passedOver[Verdict::of(Assumption::NotRepeated).rule]);
    finding.failingAllocation =
        session.heap.hasFailedAllocation() ? session.heap.failingAllocation : 0;
    judge(session, {}, finding);
  }
  if (finding.isDoubtful() && !callsTarget(sequence))
    return void(unlisted.insert(finding.id));
  if (!known.insert(finding.knownAs()).second)
    return;
  finding.input = session.codec->encode(sequence);
  finding.mayNeedQuickCode =
      session.hasRunOtherCode() || session.tiers.choice == Tiers::Choice::Quick;
  // There can be hundreds of these, too many for a fresh process each.
  const auto restore =
      gsl::finally([this, before = std::exchange(session.usesFakeStack, 1)] {
        session.usesFakeStack = before;
      });
  if (Reproducer reproducer(session);
      finding.isDoubtful() && reproducer.findLike(finding, finding.input))
    completeFinding(session, reproducer, finding, finding.input);
  send(std::move(finding));
}

} // namespace invivo::worker
