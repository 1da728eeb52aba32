#include "tools/triage/judge/self_check.h"

#include "tools/triage/judge/verdict.h"

#include <gsl/util>

#include <csignal>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;

struct Outcome {
  std::string ending;
  std::string counters;
  sandbox::Writings writings;
};

Outcome observe(Session &session) {
  session.clearCounters();
  session.runUnchanged();
  Outcome outcome{describeEnding(session), "", sandbox::collectWritings()};
  if (session.execution.hasSpun)
    return outcome;
  for (const AddressRange counters : session.feedback.counters())
    outcome.counters.append(pointerAt<char>(counters.begin), counters.size());
  return outcome;
}

/// Empty if there is none.
std::string describeDifference(const Outcome &first, const Outcome &second) {
  if (first.ending != second.ending)
    return fmt::format("first {}, then {}", first.ending, second.ending);
  if (first.counters != second.counters)
    return "it takes another path through the code";
  return first.writings != second.writings ? "it writes other bytes" : "";
}

const char *remedy(const Session &session) {
  if (session.hasLeftCall())
    return "stop sooner with --max-steps or --until return";
  return session.execution.fault.kind == Fault::Timeout ? "raise --timeout"
         : session.execution.fault.kind == Fault::OutOfMemory
             ? "raise --memory"
             : "choose another point";
}

} // namespace

std::optional<Objection> objectToReplay(Session &session) {
  if (session.execution.isUnfinished() && !session.hasLeftCall())
    return Objection{"it cannot be fuzzed, as " + describeEnding(session)};
  if (session.execution.ending == Ending::OutOfTime)
    return Objection{
        fmt::format("{}; {}", describeEnding(session), remedy(session))};
  if (session.execution.ending != Ending::Faulted)
    return std::nullopt;

  if (session.image.project.deathTests.contains(
          session.snapshot.process.processId))
    return Objection{"it is the child of a death test, which is meant to fail"};

  const Fault fault = session.execution.fault.kind;
  const bool isOurLimit =
      fault == Fault::Timeout || fault == Fault::OutOfMemory;
  // If the image has no exit status, the real run may have crashed.
  const int realStatus = session.surroundings.hostStatus;
  // A server that was told to end did not crash.
  constexpr std::array fromOutside = {SIGHUP, SIGINT, SIGKILL, SIGPIPE,
                                      SIGTERM};
  const bool mayHaveCrashed =
      (realStatus < 0 || realStatus > 128) && !isOurLimit &&
      std::ranges::count(fromOutside, realStatus - 128) == 0;
  auto finding = identifyFault(session);
  if (!finding && mayHaveCrashed)
    return std::nullopt;
  if (finding && !finding->isDoubtful() &&
      (finding->isMemoryError || mayHaveCrashed))
    return Objection{fmt::format("the captured run itself has this {} in {}; "
                                 "fix it and capture again",
                                 finding->kind, finding->function),
                     finding};
  std::string reason =
      finding ? fmt::format("{} in {} at {}:{}", finding->kind,
                            finding->function, finding->file, finding->line)
              : describeEnding(session);
  if (!session.execution.refusedCalls().empty())
    reason += fmt::format(
        ", after the {} was not carried out",
        session.redact(describeRefusal(session.execution.refusedCalls().front())
                           .describe()));
  return Objection{fmt::format(
      "unchanged, it fails here but did not in the real run ({}); {}", reason,
      remedy(session))};
}

std::optional<Objection> checkSnapshot(Session &session) {
  session.keepsOutput = true;
  const auto stopKeeping = gsl::finally([&] { session.keepsOutput = false; });
  const Outcome first = observe(session);
  if (auto objection = objectToReplay(session))
    return objection;
  const std::string difference = describeDifference(first, observe(session));
  if (difference.empty())
    return std::nullopt;
  return Objection{fmt::format(
      "unchanged, it does not run the same twice ({}); instructions such as "
      "rdtsc and rdrand cause that, so build without them or choose another "
      "point",
      difference)};
}

} // namespace invivo::worker
