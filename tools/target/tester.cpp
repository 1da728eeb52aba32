#include "tools/target/tester.h"

#include "tools/target/endings.h"
#include "tools/triage/judge/verdict.h"
#include "tools/triage/judge/weighing.h"
#include "tools/triage/triage.h"
#include "typesys/support/text.h"

namespace invivo::target {
namespace {

/// As in a campaign's slice.
constexpr std::uint64_t leakPeriod = 256;

} // namespace

Tester::Tester(worker::Session &session, const Settings &settings,
               double shortShare)
    : session(session), settings(settings), depth(session, shortShare, false) {
  reproducer.leaks();
}

bool Tester::test(std::string_view input, bool isRepair) {
  if (repeatsLeak())
    return false;
  session.usesFakeStack |= isThorough ? 1 : 0;
  depth.run(input, !isThorough && !isRepair);
  if (sandbox::hasPassedChecksum())
    return false;
  if (const auto finding = identifyFault(session)) {
    const auto restore = session.keepCounters();
    if (finding->kind == "timeout")
      judge(*finding, input);
    else if (!isPassedOver(*finding))
      checkFully(input);
    return finding->verdict.isHostsFault();
  }
  if (session.execution.hasRunOutOfTime())
    return false;
  if (hasNewPlace() && !isThorough) {
    const auto restore = session.keepCounters();
    checkFully(input);
  } else if (isThorough || ++executions % leakPeriod == 0) {
    const auto restore = session.keepCounters();
    if (isThorough)
      checkFully(input);
    else if (auto leak = reproducer.leaks().find(input))
      judge(std::move(*leak), input);
  }
  return true;
}

bool Tester::hasNewPlace() {
  const std::size_t before = seenPlaces.size();
  for (const Address place : session.execution.undefined.all())
    seenPlaces.insert(place);
  return seenPlaces.size() > before;
}

void Tester::onNovel(std::string_view input) {
  if (isThorough)
    return;
  const auto restore = session.keepCounters();
  checkFully(input);
}

void Tester::checkFully(std::string_view input) {
  session.usesFakeStack = 1;
  session.sandbox.setUntil(session.plan.until);
  worker::MaybeInput faulty = input;
  if (auto finding = reproducer.find(faulty))
    judge(std::move(*finding), faulty);
}

bool Tester::isPassedOver(const Finding &finding) {

  if (!finding.isDoubtful())
    return !doubted.isWorthWeighing(finding.id) ||
           std::ranges::any_of(finding.ownIds(), [&](const std::string &id) {
             return session.setup.accepted.contains(id);
           });
  if (announced.insert(finding.id).second)
    show(printable(fmt::format(
             "INFO: invivo passes over a doubtful crash in {} at {}:{}, as {}",
             finding.function, finding.file, finding.line,
             finding.verdict.doubt)) +
         '\n');
  return true;
}

void Tester::judge(Finding finding, worker::MaybeInput input) {
  if (isPassedOver(finding))
    return;
  doubted.weigh(finding.id, [&] {
    if (completeFinding(session, reproducer, finding, input) && finding.crash &&
        (!finding.isDoubtful() || !isPassedOver(finding)))
      reportAndEnd(finding, *finding.crash, settings);
  });
}

} // namespace invivo::target
