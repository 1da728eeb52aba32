#include "tools/target/tester.h"

#include "sandbox/checks/fake_stack.h"
#include "tools/target/endings.h"
#include "tools/worker/explanation.h"
#include "tools/worker/verdict.h"
#include "typesys/support/text.h"

namespace invivo::target {
namespace {

using worker::Finding;

/// As in a campaign's turn.
constexpr std::uint64_t leakPeriod = 256;

} // namespace

Tester::Tester(worker::Session &session, const Settings &settings)
    : session(session), settings(settings) {
  reproducer.leaks();
}

bool Tester::test(std::string_view input) {
  if (repeatsLeak())
    return false;
  sandbox::usesFakeStack |= isThorough ? 1 : 0;
  distances.run(input, !isThorough);
  if (const auto finding = identifyFault(session)) {
    const auto restore = session.keepCounters();
    if (finding->kind == "timeout")
      judge(*finding, input);
    else if (!isPassedOver(*finding))
      checkFully(input);
    return finding->isHostsFault;
  }
  if (worker::hasRunOutOfTime())
    return false;
  if (isThorough || ++executions % leakPeriod == 0) {
    const auto restore = session.keepCounters();
    if (isThorough)
      checkFully(input);
    else if (auto leak = reproducer.leaks().find(input))
      judge(std::move(*leak), input);
  }
  return true;
}

void Tester::onNovel(std::string_view input) {
  if (isThorough)
    return;
  const auto restore = session.keepCounters();
  checkFully(input);
}

void Tester::checkFully(std::string_view input) {
  sandbox::usesFakeStack = 1;
  sandbox::Sandbox::setUntil(session.request.plan.until);
  worker::MaybeInput faulty = input;
  if (auto finding = reproducer.find(faulty))
    judge(std::move(*finding), faulty);
}

bool Tester::isPassedOver(const Finding &finding) {
  const std::set<std::string> &accepted = session.request.accepted;
  if (finding.doubt.empty())
    return !doubted.isWorthWeighing(finding.id) ||
           accepted.contains(finding.id) || accepted.contains(finding.formerId);
  if (announced.insert(finding.id).second)
    show(printable(fmt::format(
             "INFO: invivo passes over a doubtful crash in {} at {}:{}, as {}",
             finding.function, finding.file, finding.line, finding.doubt)) +
         '\n');
  return true;
}

void Tester::judge(Finding finding, worker::MaybeInput input) {
  if (isPassedOver(finding))
    return;
  doubted.weigh(finding.id, [&] {
    if (explain(session, reproducer, finding, {input}) &&
        (finding.doubt.empty() || !isPassedOver(finding)))
      reportAndEnd(session, finding, settings);
  });
}

} // namespace invivo::target
