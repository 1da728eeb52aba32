// Chooses how far a snapshot's executions go, from how much more of the library
// the unchanged call reaches for how much more work.
#include "tools/triage/judge/self_check.h"
#include "tools/triage/judge/verdict.h"
#include "tools/worker/tasks.h"

#include <chrono>
#include <cmath>

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// Far enough for any run that is quick enough to fuzz.
constexpr std::uint64_t farthest = 1 << 22;
/// Up to here, any more of the library is worth the work.
constexpr std::uint64_t cheap = 20'000;
/// Added to an execution's steps, so that differences among cheap ones weigh
/// little.
constexpr std::uint64_t overhead = cheap / 4;
/// Twice the work has to bring about a tenth more lines.
constexpr double weightOfWork = 0.15;

struct Reach {
  std::uint64_t steps = 0;
  std::uint64_t lines = 0;
  bool ends = false;
};

std::uint64_t countReached(const Session &session) {
  Lines lines;
  session.addLines(true, lines);
  return countLines(lines);
}

/// No steps means the call alone.
Reach tryUntil(Session &session, std::uint64_t steps) {
  session.sandbox.setUntil({steps > 0, steps});
  session.clearCounters();
  session.runUnchanged();
  return {std::min(session.continuation.stepsAfterCall(), steps),
          countReached(session),
          session.execution.ending != Ending::OutOfSteps};
}

/// Steps do not show the time that code without bitcode takes. Returns the
/// bound within which the unchanged call is quick, or 0.
std::uint64_t quickBound(Session &session, std::uint64_t bound) {
  constexpr std::chrono::milliseconds slow{100};
  std::uint64_t quick = 0;
  for (std::uint64_t steps = cheap / 16; quick < std::min(bound, farthest);
       steps *= 4) {
    const auto start = std::chrono::steady_clock::now();
    const bool ends = tryUntil(session, std::min(steps, bound)).ends;
    if (std::chrono::steady_clock::now() - start > slow)
      return quick;
    if (ends)
      break;
    quick = steps;
  }
  return bound;
}

/// Whether the host goes on to reach the same lines with garbage for data, as
/// the rest of a test suite does.
bool goesOnRegardless(Session &session, const Reach &call, const Reach &whole) {
  std::vector<std::string> fields = session.captured;
  for (std::size_t i = 0; i < fields.size(); ++i)
    if (session.plan.layout[i].hasContent())
      std::ranges::fill(fields[i], '\x7f');
  const std::string garbage = encodeInput(fields);
  session.sandbox.setUntil({true, whole.steps + 1});
  session.clearCounters();
  session.run(garbage);
  return 10 * countReached(session) >= call.lines + 9 * whole.lines;
}

/// Of the last run. It also tries the captured bytes as an input, since a
/// host may subtract its own pointer from one into the moved buffer.
std::optional<Objection> objectToLastRun(Session &session) {
  if (auto objection = objectToReplay(session))
    return objection;
  session.run(session.seed());
  if (!isOnFuzzedBufferFromHost(session))
    return std::nullopt;
  return Objection{"the host relies on where its own buffer is"};
}

CalibrateTask::Answer chooseBound(Session &session, const CalibrateTask &task) {
  const Reach call = tryUntil(session, 0);
  const std::uint64_t callWork = session.continuation.stepsOfCall() + overhead;
  CalibrateTask::Answer answer{.reason =
                                   "going on reaches no more of the library"};
  if (session.execution.ending == Ending::Faulted ||
      session.execution.isUnfinished())
    return answer;

  const std::uint64_t usersBound = session.plan.until.steps;
  std::uint64_t bound = usersBound == 0 ? Until::mostSteps : usersBound;
  if (task.isHurried)
    bound = quickBound(session, bound);
  if (bound == 0)
    return {.reason = "going on takes too long"};
  Reach whole = tryUntil(session, std::min(bound, farthest));
  while (const auto objection = objectToLastRun(session)) {
    const std::uint64_t reached =
        std::min(session.continuation.stepsAfterCall(), whole.steps);
    if (objection->finding) {
      answer.finding = objection->finding;
      answer.finding->input = session.seed();
    }
    answer.reason = "beyond that, " + objection->reason;
    bound = session.execution.ending == Ending::Faulted &&
                    session.execution.fault.kind != sandbox::Fault::Timeout
                ? std::max<std::uint64_t>(reached, 1) - 1
                : reached / 8;
    if (bound == 0)
      return answer;
    whole = tryUntil(session, bound);
  }
  if (whole.lines <= call.lines)
    return answer;

  // What follows is other tests, whose calls have snapshots of their own.
  if (const std::uint64_t near = cheap + 4 * callWork;
      task.hasSiblings && whole.steps > near &&
      goesOnRegardless(session, call, whole)) {
    bound = std::min(bound, near);
    whole = tryUntil(session, bound);
  }

  const auto worth = [&](const Reach &choice) {
    return static_cast<double>(choice.lines) /
           std::pow(static_cast<double>(callWork + choice.steps), weightOfWork);
  };
  const bool isCheap = whole.steps <= cheap;
  Reach best = isCheap || worth(whole) > worth(call) ? whole : call;
  for (std::uint64_t steps = callWork / 4; !isCheap && steps < whole.steps;
       steps *= 2) {
    const Reach shorter = tryUntil(session, steps);
    if (worth(shorter) > worth(best) && shorter.lines > call.lines)
      best = shorter;
    if (shorter.lines == whole.lines)
      break;
  }
  if (best.lines == call.lines) {
    answer.reason = "going on reaches too little more of the library to pay";
    return answer;
  }
  // Leave room for inputs that need more steps, but keep a bound, since some
  // would never end.
  const bool goesToEnd =
      whole.ends && whole.steps <= 4 * (callWork + best.steps);
  answer.until = {true,
                  std::min(bound, goesToEnd ? 16 * (callWork + whole.steps)
                                            : 2 * best.steps)};
  answer.reason =
      fmt::format("{} reaches {} library lines, and the call alone {}",
                  goesToEnd ? "going on to the host's end" : "that",
                  goesToEnd ? whole.lines : best.lines, call.lines);
  // The rest of a test suite is slow and may not depend on the input at all. So
  // the call alone keeps the part of the work that it has of the lines.
  const std::uint64_t steps = goesToEnd ? whole.steps : best.steps;
  if (steps > overhead && steps > 4 * (callWork - overhead)) {
    constexpr double mostShort = 0.75;
    answer.shortShare =
        std::min(mostShort, static_cast<double>(call.lines) /
                                static_cast<double>(best.lines));
    answer.reason += fmt::format("; {:.0f}% of the work goes to the call alone",
                                 100 * answer.shortShare);
  }
  return answer;
}

} // namespace

CalibrateTask::Answer perform(Session &session, const CalibrateTask &task,
                              Status & /*status*/) {
  // This code is not optimised, so it gets more time.
  session.timeoutMicroseconds *= 4;
  CalibrateTask::Answer answer = chooseBound(session, task);
  session.timeoutMicroseconds /= 4;
  if (task.alsoProbes && session.tiers.startsQuick) {
    session.sandbox.setUntil({});
    answer.hasPassedProbes = session.runUnchanged().ending != Ending::Faulted &&
                             !probe(session).finding;
  }
  return answer;
}

} // namespace invivo::worker
