#include "tools/triage/judge/verdict.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/sequence_crash.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;
/// A fault that the real run could have had without crashing.
bool isMemoryError(const sandbox::Execution &execution,
                   const std::string &kind) {
  switch (execution.fault.kind) {
  case Fault::Segv:
    return kind != "segv";
  case Fault::Abort:
    return isCaughtOverflow(execution);
  case Fault::StackOverflow:
  case Fault::Fpe:
  case Fault::Timeout:
  case Fault::OutOfMemory:
  case Fault::Leak:
  case Fault::Undefined:
  case Fault::Uninitialised:
  case Fault::Deadlock:
    return false;
  default:
    return true;
  }
}

struct Experiments {
  Assumption assumption;
  Evidence (*look)(Suspect &);
  Evidence (*onCall)(Suspect &);
  Evidence (*onSequence)(SequenceCrash &);
};

constexpr std::array allRules = {
#define INVIVO_RULE(enumerator, name, source, look, call, sequence, ...)       \
  Experiments{Assumption::enumerator, look, call, sequence},
#include "tools/model/rules.def"
};

template <class Try>
Verdict firstToHold(const std::string &function, Try experiment) {
  for (const Experiments &rule : allRules)
    if (Evidence evidence = experiment(rule))
      return Verdict::of(rule.assumption, function, std::move(*evidence));
  return {};
}

Verdict judgeSequence(Session &session, Finding &finding) {
  if (session.caller->transcript.calls.empty())
    return Verdict::of(Assumption::CapturedCallFails);
  SequenceCrash crash(session, finding);
  // Only a timeout needs all of the time, and its variants need not.
  const std::uint64_t given = session.timeoutMicroseconds;
  const auto restore =
      gsl::finally([&] { session.timeoutMicroseconds = given; });
  if (finding.kind == "timeout")
    session.setTimeout(true);
  Verdict verdict =
      firstToHold(finding.synthesizedCall, [&](const Experiments &rule) {
        return rule.onSequence(crash);
      });
  // What lies at a bad index may do harm wherever it is used.
  if (verdict.doubt.empty() && !crash.cause.empty() &&
      !finding.ownIds().contains(crash.cause))
    finding.aliases.push_back({.id = crash.cause, .isCause = true});
  return verdict;
}

} // namespace

bool readsToTerminator(std::string_view function) {
  return function.ends_with("printf") || function.ends_with("puts") ||
         (function.starts_with("str") && !function.starts_with("strn"));
}

std::optional<Finding> lookAtFault(Session &session, const Verdict &known) {
  if (session.execution.ending != Ending::Faulted)
    return std::nullopt;
  const Fault fault = session.execution.fault.kind;
  const Identity identity = identityIn(session);
  auto [frames, loop] = readFaultStack(session);
  const Stack thrown =
      fault == Fault::Abort ? throwingPart(session.execution, frames) : Stack();
  const Stack stack =
      thrown.empty() ? identity.withoutAllocators(frames) : thrown;
  const Frame *site =
      identity.chooseSite(identity.withoutFailureHelpers(stack));
  Finding finding{.kind = thrown.empty() ? session.sandbox.diagnose().kind
                                         : "uncaught-exception",
                  .function =
                      site ? demangled(site->function) : session.plan.function,
                  .file = site ? site->file : session.point.file,
                  .line = site ? site->line : session.point.line};
  finding.isMemoryError = isMemoryError(session.execution, finding.kind);
  finding.isAfterCall = session.hasLeftCall();
  if (session.heap.hasFailedAllocation() || fault == Fault::Leak)
    finding.failingAllocation = session.heap.failingAllocation;
  if (session.caller && !session.caller->transcript.calls.empty()) {
    const auto position = session.caller->transcript.calls.back().position;
    const auto &driver =
        session.drivers.all[session.sequence.calls[position].driver];
    finding.synthesizedCall = driver.function;
    const auto &defined =
        session.image.sourceFiles[session.snapshot.files[driver.file].source]
            .functions;
    const auto called = std::ranges::find(defined, driver.id.linkageName,
                                          &DefinedFunction::linkageName);
    if (!site && called != defined.end()) {
      finding.function = demangled(called->linkageName);
      finding.file = called->file;
      finding.line = called->line;
    }
  }

  Suspect crash{session, finding, frames, identity.chooseSite(stack)};
  finding.verdict =
      !known.doubt.empty()
          ? known
          : firstToHold(session.plan.function, [&](const Experiments &rule) {
              return rule.look(crash);
            });
  if (finding.verdict.isFrom(Verdict::Source::Ending))
    return finding;
  finding.id = identity.idOf(finding, stack);
  finding.aliases =
      identity.aliasesOf(finding, stack, thrown.empty() ? frames : thrown);
  if (loop)
    loop->isDoubtful = finding.isDoubtful();
  finding.loop = std::move(loop);
  return finding;
}

std::optional<Finding> identifyFault(Session &session, const Verdict &known) {
  auto finding = lookAtFault(session, known);
  if (finding && finding->verdict.isFrom(Verdict::Source::Ending))
    return std::nullopt;
  return finding;
}

Texts judge(Session &session, MaybeInput input, Finding &finding) {
  const auto restore = gsl::finally(
      [&session, before = session.usualTraps] { session.usualTraps = before; });
  if (finding.isSilent())
    session.usualTraps = {.undefined = session.traps.undefined,
                          .variation = {session.traps.variation.subject}};
  if (!finding.isDoubtful() && session.caller)
    finding.verdict = judgeSequence(session, finding);
  if (!finding.isDoubtful() && input)
    if (Evidence evidence = asksForTooMuch(session, *input, finding))
      finding.verdict = Verdict::of(
          Assumption::OptionValue, session.plan.function, std::move(*evidence));
  // Each other experiment on a hang would take all of its time.
  if (finding.isDoubtful() || session.caller || finding.kind == "timeout")
    return {};
  Suspect crash{session, finding, session.stacks.read(session.execution.trace)};
  crash.site = identityIn(session).chooseSite(crash.frames);
  crash.input = input;
  const sandbox::Traps traps = session.traps;
  std::uint64_t count = session.executionCount();
  finding.verdict =
      firstToHold(session.plan.function, [&](const Experiments &rule) {
        if (session.executionCount() != count && finding.kind != "leak")
          input ? session.run(*input, traps) : session.runUnchanged();
        count = session.executionCount();
        return rule.onCall(crash);
      });
  finding.verdict.repair = crash.repair;
  return finding.isDoubtful() ? Texts() : crash.remarks;
}

std::string describeEnding(Session &session) {
  const char *subject = session.hasLeftCall() ? "the host" : "the call";
  switch (session.execution.ending) {
  case Ending::Returned:
    return "the call returned";
  case Ending::Escaped:
    return session.continuation.isSynthesized
               ? "the call threw or jumped out"
               : "the call threw or jumped out to the host";
  case Ending::Exited:
    return session.hasLeftCall() ? fmt::format("the host exited with status {}",
                                               session.execution.status)
                                 : "the call exited";
  case Ending::Killed:
    return fmt::format("{} ended itself with signal {}", subject,
                       session.execution.status - 128);
  case Ending::ThreadEnded:
    return "the thread that made the call ended";
  case Ending::OutOfSteps:
    return fmt::format("the host went on for its {} steps",
                       session.continuation.allowance);
  case Ending::OutOfTime:
    return "the host was still running at the time limit";
  case Ending::Blocked:
    return fmt::format(
        "{} waits for another thread{}, or for an event from outside", subject,
        session.surroundings.activity.hasAllThreads
            ? " in vain"
            : ", which the snapshot does not have");
  case Ending::Idle:
    return fmt::format("{} waits for more from its peers",
                       session.plan.isOfInputs() ? "the host" : subject);
  case Ending::Abandoned:
    return fmt::format("{} needs a function that the host never loaded, or "
                       "more memory than this machine gives",
                       subject);
  case Ending::AtInput:
  case Ending::Faulted:
    break;
  }
  return lookAtFault(session).value_or(Finding()).verdict.doubt;
}

} // namespace invivo::worker
