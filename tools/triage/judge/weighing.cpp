#include "tools/triage/judge/weighing.h"

#include "tools/triage/judge/doubts.h"
#include "tools/triage/judge/self_check.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::Fault;

/// The captured call may have the same fault, either as the real run did or
/// only here.
void compareWithCaptured(Session &session, Finding &finding, Texts &remarks) {
  session.runUnchanged();
  const auto own = identifyFault(session);
  if (!own || !own->isAt(finding))
    return;
  const auto objection = objectToReplay(session);
  if (objection && objection->finding)
    remarks.emplace_back("The captured call has it too.");
  else if (!finding.isDoubtful())
    finding.verdict.doubt =
        "the captured call has it too, though the real run did not";
}

} // namespace

void lookIntoDoubts(Session &session, MaybeInput given, Finding &finding,
                    Texts &remarks) {
  if (!finding.isDoubtful()) {
    finding.verdict.doubt = doubtFromRelease(session, given, finding);
    finding.verdict.isHostsFault = finding.isDoubtful();
  }
  if (!given)
    return;
  const std::string input(*given);
  const std::string remark = tryOriginalBuffers(session, input, finding);
  doubtFromProbes(session, input, finding);
  doubtFromOptions(session, input, finding);
  compareWithCaptured(session, finding, remarks);
  if (!remark.empty() && !finding.isDoubtful())
    remarks.push_back(remark);
}

void weighDoubts(Session &session, Reproducer &reproducer,
                 std::string_view input, Finding &finding) {
  Texts unused;
  if (!finding.isDoubtful() && reproducer.findLike(finding, input))
    lookIntoDoubts(session, input, finding, unused);
}

bool DoubtedFaults::isWorthWeighing(const std::string &id) const {
  constexpr unsigned firstWeighings = 32;
  constexpr std::uint64_t share = 4;
  return !weighings.contains(id) || weighings.at(id) < firstWeighings ||
         spent * share < session.executionCount();
}

void DoubtedFaults::weigh(const std::string &id,
                          const std::function<void()> &work) {
  const std::uint64_t before = session.executionCount();
  work();
  ++weighings[id];
  spent += session.executionCount() - before;
}

} // namespace invivo::worker
