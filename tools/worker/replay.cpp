// One input, for its report. Only here are the doubts looked into that take
// further executions.
#include "tools/worker/guesses.h"
#include "tools/worker/original_buffer.h"
#include "tools/worker/report.h"
#include "tools/worker/reproducer.h"
#include "tools/worker/self_check.h"
#include "tools/worker/synthesis/doubts.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;

Reply describeCleanRun() {
  Reply reply{.message = describeEnding(), .unfinished = isCutShort()};
  if (execution.ending == Ending::Exited ||
      execution.ending == Ending::Killed ||
      (execution.ending == Ending::Faulted &&
       execution.fault.kind == Fault::Abort))
    reply.hostStatus = execution.status;
  return reply;
}

void addWritings(Reply &reply) {
  sandbox::Writings writings = sandbox::collectWritings();
  reply.output = std::move(writings.output);
  reply.errors = std::move(writings.errors);
  reply.files = std::move(writings.files);
}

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

Reply replay(Session &session) {
  const Request &request = session.request;
  MaybeInput input = request.input;
  sandbox::keepsOutput = !input;
  if (input && continuation.goesOn)
    session.runUnchanged();
  Reproducer reproducer(session);
  auto finding = reproducer.find(input);
  Reply reply = finding ? Reply() : describeCleanRun();
  for (const long number : execution.refusedCalls())
    reply.refusedCalls[systemCallName(number)] = 1;
  if (sandbox::keepsOutput)
    addWritings(reply);
  if (!finding)
    return reply;

  // Each execution of a timeout takes all of that time.
  Context context{.input = input, .nearest = request.nearest};
  if (execution.fault.kind == Fault::Timeout) {
    if (session.caller && finding->doubt.empty())
      finding->doubt = doubtFromCalls(session, *finding);
  } else {
    const auto block = session.sandbox.diagnose().block;
    if (session.caller && finding->doubt.empty())
      finding->doubt = doubtFromSequence(session, *finding);
    else if (input && !session.caller)
      lookIntoDoubts(session, std::string(*input), *finding, context);
    if (context.nearest)
      if (const auto same = reproducer.findLike(*finding, context.nearest);
          !same || same->id != finding->id)
        context.nearest.reset();
    sandbox::heap.watch.block = block ? block->range.begin : 0;
    if (!reproducer.findLike(*finding, input))
      return {.message = "the call failed once, but not when it was repeated"};
  }
  finding->report = writeReport(session, *finding, context);
  finding->input = request.input.value_or("");
  reply.finding = std::move(finding);
  return reply;
}

} // namespace invivo::worker
