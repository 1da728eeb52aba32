#include "tools/worker/explanation.h"

#include "tools/worker/guesses.h"
#include "tools/worker/hosts_faults.h"
#include "tools/worker/original_buffer.h"
#include "tools/worker/self_check.h"
#include "tools/worker/synthesis/doubts.h"
#include "tools/worker/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::execution;
using sandbox::Fault;

/// The captured call may have the same fault, either as the real run did or
/// only here.
void compareWithCaptured(Session &session, Finding &finding, Context &context) {
  session.runUnchanged();
  const auto own = identifyFault(session);
  if (!own || !own->isAt(finding))
    return;
  const auto objection = objectToReplay(session);
  if (objection && objection->finding)
    context.remarks.emplace_back("The captured call has it too.");
  else if (finding.doubt.empty())
    finding.doubt = "the captured call has it too, though the real run did not";
}

/// After an execution of the input.
void lookIntoDoubts(Session &session, MaybeInput given, Finding &finding,
                    Context &context) {
  if (finding.doubt.empty()) {
    finding.doubt = doubtFromRelease(session, given, finding);
    finding.isHostsFault = !finding.doubt.empty();
  }
  if (!given)
    return;
  const std::string input(*given);
  const std::string remark = tryOriginalBuffers(session, input, finding);
  doubtFromProbes(session, input, finding);
  doubtFromOptions(session, input, finding);
  compareWithCaptured(session, finding, context);
  if (!remark.empty() && finding.doubt.empty())
    context.remarks.push_back(remark);
}

} // namespace

void weighDoubts(Session &session, Reproducer &reproducer,
                 std::string_view input, Finding &finding) {
  Context unused;
  if (finding.doubt.empty() && reproducer.findLike(finding, input))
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

bool explain(Session &session, Reproducer &reproducer, Finding &finding,
             Context context) {
  const MaybeInput input = context.input;
  // Each execution of a timeout takes all of that time.
  if (execution.fault.kind == Fault::Timeout) {
    if (session.caller && finding.doubt.empty())
      finding.doubt = doubtFromCalls(session, finding);
  } else {
    const auto block = session.sandbox.diagnose().block;
    if (session.caller && finding.doubt.empty())
      finding.doubt = doubtFromSequence(session, finding);
    else if (!session.caller)
      lookIntoDoubts(session, input, finding, context);
    if (context.nearest)
      if (const auto same = reproducer.findLike(finding, context.nearest);
          !same || same->id != finding.id)
        context.nearest.reset();
    sandbox::heap.watch.block = block ? block->range.begin : 0;
    if (!reproducer.findLike(finding, input))
      return false;
  }
  finding.report = writeReport(session, finding, context);
  return true;
}

} // namespace invivo::worker
