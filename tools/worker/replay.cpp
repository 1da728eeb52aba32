// One input, for its report.
#include "tools/worker/explanation.h"
#include "tools/worker/refusals.h"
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
  std::ranges::transform(execution.refusedCalls(),
                         std::back_inserter(reply.refusedCalls),
                         describeRefusal);
  if (sandbox::keepsOutput)
    addWritings(reply);
  if (!finding)
    return reply;

  if (!explain(session, reproducer, *finding,
               {.input = input, .nearest = request.nearest}))
    return {.message = "the call failed once, but not when it was repeated"};
  finding->input = request.input.value_or("");
  reply.finding = std::move(finding);
  return reply;
}

} // namespace invivo::worker
