#include "tools/worker/explanation.h"

#include "tools/worker/guesses.h"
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
void lookIntoDoubts(Session &session, const std::string &input,
                    Finding &finding, Context &context) {
  const std::string remark = tryOriginalBuffers(session, input, finding);
  doubtFromProbes(session, input, finding);
  doubtFromOptions(session, input, finding);
  compareWithCaptured(session, finding, context);
  if (!remark.empty() && finding.doubt.empty())
    context.remarks.push_back(remark);
}

} // namespace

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
    else if (input && !session.caller)
      lookIntoDoubts(session, std::string(*input), finding, context);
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
