// Gathers what the rules for synthesized calls look at, and applies them.
#include "tools/triage/judge/doubts.h"

#include "tools/triage/judge/reproducer.h"
#include "tools/triage/judge/sequence_crash.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {

using namespace synthesis;

SequenceCrash::SequenceCrash(const Session &session, const Finding &finding)
    : drivers(session.drivers), sequence(session.sequence),
      transcript(session.caller->transcript), finding(finding),
      isCorruption(finding.isMemoryError),
      isDeliberate(session.execution.fault.kind == sandbox::Fault::Abort &&
                   !isCorruption && session.execution.errorOutputSize > 0),
      isWrite(session.execution.fault.access == sandbox::Access::Write),
      libcFunction(session.execution.fault.function
                       ? session.execution.fault.function
                       : ""),
      block(session.sandbox.diagnose().block) {
  for (const MadeCall &call : transcript.calls) {
    const Driver &driver = driverOf(call);
    for (std::size_t i = 0; i < driver.arguments.size(); ++i)
      passed.push_back({driver, driver.arguments[i], call.position, i,
                        transcript.valuesOf(call, driver)[i]});
  }
}

std::vector<const Passed *>
SequenceCrash::objectsOf(const MadeCall &call) const {
  std::vector<const Passed *> objects;
  for (const Passed &one : passed)
    if (one.position == call.position &&
        one.argument.kind == Argument::Kind::Object && !one.given.isNull)
      objects.push_back(&one);
  return objects;
}

std::uint32_t SequenceCrash::subjectOf(const MadeCall &call) const {
  const auto objects = objectsOf(call);
  return objects.empty() ? none : objects.front()->given.object;
}

std::vector<const MadeCall *> SequenceCrash::earlierActions() const {
  std::set<std::size_t> givers;
  for (std::uint32_t at = subjectOf(lastCall()); at != none;
       at = transcript.objects[at].parent)
    if (transcript.objects[at].source == LiveObject::Source::Call)
      givers.insert(transcript.objects[at].index);
  std::vector<const MadeCall *> actions;
  for (std::size_t i = 0; i + 1 < transcript.calls.size(); ++i)
    if (!givers.contains(i))
      actions.push_back(&transcript.calls[i]);
  return actions;
}

bool recursIn(Session &session, const Sequence &sequence,
              const Finding &model) {
  if (model.isUndefined())
    return Reproducer(session)
        .findLike(model, session.codec->encode(sequence))
        .has_value();
  session.run(sequence);
  const auto again = identifyFault(session);
  // Where the time runs out is chance.
  return again && (model.kind == "timeout" ? again->kind == model.kind
                                           : again->id == model.id);
}

std::string doubtFromSequence(Session &session, const Finding &finding) {
  const SequenceCrash crash(session, finding);
  std::string doubt = judgeCalls(crash);
  if (!doubt.empty())
    return doubt;
  // Only a timeout needs all of the time, and its variants need not.
  const std::uint64_t given = session.timeoutMicroseconds;
  if (finding.kind == "timeout")
    session.setTimeout(true);
  doubt = judgeVariants(crash, session);
  session.timeoutMicroseconds = given;
  return doubt;
}

std::string doubtFromCalls(const Session &session, const Finding &finding) {
  return judgeCalls({session, finding});
}

} // namespace invivo::worker
