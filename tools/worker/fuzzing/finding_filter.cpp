#include "tools/worker/fuzzing/finding_filter.h"

#include "tools/triage/identity/hangs.h"
#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {

FindingFilter::FindingFilter(Session &session, const FuzzTask &task)
    : hasHung(task.hasHung), reproducer(session), session(session), task(task),
      known(task.knownFindings) {
  reproducer.leaks();
  // Calls that no real program makes often hang.
  session.setTimeout(hasHung || session.caller);
}

bool FindingFilter::isInKnownLoop(const Finding &finding) {
  const std::vector<const Frame *> stack =
      session.stacks.read(session.execution.trace);
  return std::ranges::any_of(task.knownLoops, [&](const Loop &loop) {
    return (!loop.isDoubtful || finding.isDoubtful()) && isWithin(loop, stack);
  });
}

bool FindingFilter::mayOnlyBeSlow() {
  if (!hasHung || session.caller ||
      session.execution.fault.kind != sandbox::Fault::Timeout)
    return false;
  const auto finding = identifyFault(session);
  return finding && !isInKnownLoop(*finding);
}

bool FindingFilter::noteCrash(std::string_view input) {
  auto finding = lookAtFault(session);
  if (!finding)
    return false;
  if (finding->verdict.isFrom(Verdict::Source::Ending)) {
    ++passedOver[finding->verdict.rule];
    // No bound on steps ends a loop of the host's that calls nothing.
    if (finding->kind == "timeout" && session.plan.isOfInputs())
      session.setTimeout(hasHung = true);
    return false;
  }
  if (session.caller) {
    synthesized.note(std::move(*finding));
    return true;
  }
  const bool isHostsFault = finding->verdict.isHostsFault();
  finding->mayNeedQuickCode = session.hasRunOtherCode();
  if (finding->kind != "timeout") {
    note(std::move(*finding), input);
  } else if (isInKnownLoop(*finding)) {
    session.setTimeout(hasHung = true);
  } else if (!known.contains(finding->id) &&
             known.insert(finding->knownAs()).second) {
    // Until a replay has found its loop, the ID is that of wherever the time
    // ran out.
    finding->input = input;
    send(std::move(*finding));
    wantsNewSlice = true;
  }
  return !isHostsFault;
}

bool FindingFilter::hasNew(std::span<const Address> undefinedPlaces) const {
  return std::ranges::any_of(undefinedPlaces, [&](Address place) {
    return !settledPlaces.contains(place);
  });
}

void FindingFilter::noteUndefined(std::string_view input,
                                  std::span<const Address> places) {
  for (const Address place : places) {
    if (settledPlaces.contains(place))
      continue;
    auto finding = reproducer.findUndefined(input, place);
    // Another input may get there without a guessed option.
    if (!session.changedGuess())
      settledPlaces.insert(place);
    if (finding && finding->isSilent())
      note(std::move(*finding), input);
  }
}

void FindingFilter::noteLeak(std::string_view input) {
  if (auto leak = reproducer.leaks().find(input))
    note(std::move(*leak), input);
}

/// Reports the fault with the host's own option values, if it happens with
/// those too.
void FindingFilter::weighAndSend(Finding finding, std::string_view input) {
  finding.input = input;
  if (const std::string plain = session.withoutGuessedNumbers(input);
      session.fieldsOf(plain) != session.fieldsOf(input)) {
    if (auto again = reproducer.findLike(finding, plain);
        again && again->kind == finding.kind &&
        again->function == finding.function &&
        (!again->isDoubtful() || finding.isDoubtful())) {
      finding = std::move(*again);
      finding.input = plain;
    }
  }
  Finding weighed = finding;
  weighDoubts(session, reproducer, finding.input, weighed);
  if (known.contains(finding.id) || !known.insert(weighed.knownAs()).second)
    return;
  if (weighed.isDoubtful() && weighed.failingAllocation != 0 &&
      weighed.verdict.isHostsFault())
    return void(++passedOver[weighed.verdict.rule]);
  wantsNewSlice |= weighed.verdict.repair.has_value();
  finding.mayNeedQuickCode = session.hasRunOtherCode();
  send(std::move(finding));
}

void FindingFilter::note(Finding finding, std::string_view input) {
  if (session.caller)
    return synthesized.note(std::move(finding));
  // Hardly any host is written for a failed allocation.
  if (finding.verdict.isHostsFault() && finding.failingAllocation != 0)
    return void(++passedOver[finding.verdict.rule]);
  if (known.contains(finding.id) || known.contains(finding.knownAs()) ||
      !doubted.isWorthWeighing(finding.id))
    return;
  doubted.weigh(finding.id, [&] { weighAndSend(finding, input); });
}

} // namespace invivo::worker
