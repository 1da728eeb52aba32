// Chooses how far a snapshot's executions go, from how much more of the library
// the unchanged call reaches for how much more work.
#include "tools/worker/hosts_faults.h"
#include "tools/worker/self_check.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

#include "sandbox/guest/signals.h"

#include <chrono>
#include <cmath>

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;

/// Far enough for any run that is quick enough to fuzz.
constexpr std::uint64_t farthest = 1 << 22;
/// Up to here, any more of the library is worth the work.
constexpr std::uint64_t cheap = 20'000;
/// Added to an execution's steps, so that differences among cheap ones weigh
/// little.
constexpr std::uint64_t overhead = cheap / 4;
/// Twice the work has to bring about a tenth more lines.
constexpr double weightOfWork = 0.15;

struct Trial {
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
Trial tryUntil(Session &session, std::uint64_t steps) {
  sandbox::Sandbox::setUntil({steps > 0, steps});
  session.clearCounters();
  session.runUnchanged();
  return {std::min(continuation.stepsAfterCall(), steps), countReached(session),
          execution.ending != Ending::OutOfSteps};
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
bool goesOnRegardless(Session &session, const Trial &call, const Trial &whole) {
  std::vector<std::string> fields = session.request.captured;
  for (std::size_t i = 0; i < fields.size(); ++i)
    if (session.request.plan.layout[i].hasContent())
      std::ranges::fill(fields[i], '\x7f');
  const std::string garbage = encodeInput(fields);
  sandbox::Sandbox::setUntil({true, whole.steps + 1});
  session.clearCounters();
  session.run(garbage);
  return 10 * countReached(session) >= call.lines + 9 * whole.lines;
}

/// Of the last trial. It also tries the captured bytes as an input, since a
/// host may subtract its own pointer from one into the moved buffer.
std::optional<Objection> objectToTrial(Session &session) {
  if (auto objection = objectToReplay(session))
    return objection;
  session.run(session.seed());
  if (!isOnFuzzedBufferFromHost(session))
    return std::nullopt;
  return Objection{"the host relies on where its own buffer is"};
}

Reply chooseDistance(Session &session) {
  const Trial call = tryUntil(session, 0);
  const std::uint64_t callWork = continuation.stepsOfCall() + overhead;
  Reply reply{.message = "going on reaches no more of the library"};
  if (execution.ending == Ending::Faulted || isUnfinished())
    return reply;

  const std::uint64_t usersBound = session.request.plan.until.steps;
  std::uint64_t bound = usersBound == 0 ? Until::mostSteps : usersBound;
  if (session.request.isHurried)
    bound = quickBound(session, bound);
  if (bound == 0)
    return {.message = "going on takes too long"};
  Trial whole = tryUntil(session, std::min(bound, farthest));
  while (const auto objection = objectToTrial(session)) {
    const std::uint64_t reached =
        std::min(continuation.stepsAfterCall(), whole.steps);
    if (objection->finding)
      reply.finding = objection->finding;
    reply.message = "beyond that, " + objection->reason;
    bound = execution.ending == Ending::Faulted &&
                    execution.fault.kind != sandbox::Fault::Timeout
                ? std::max<std::uint64_t>(reached, 1) - 1
                : reached / 8;
    if (bound == 0)
      return reply;
    whole = tryUntil(session, bound);
  }
  if (whole.lines <= call.lines)
    return reply;

  // Other tests make such calls of their own, and have their own snapshots.
  if (const std::uint64_t near = cheap + 4 * callWork;
      session.request.hasSiblings && whole.steps > near &&
      goesOnRegardless(session, call, whole)) {
    bound = std::min(bound, near);
    whole = tryUntil(session, bound);
  }

  const auto worth = [&](const Trial &choice) {
    return static_cast<double>(choice.lines) /
           std::pow(static_cast<double>(callWork + choice.steps), weightOfWork);
  };
  const bool isCheap = whole.steps <= cheap;
  Trial best = isCheap || worth(whole) > worth(call) ? whole : call;
  for (std::uint64_t steps = callWork / 4; !isCheap && steps < whole.steps;
       steps *= 2) {
    const Trial shorter = tryUntil(session, steps);
    if (worth(shorter) > worth(best) && shorter.lines > call.lines)
      best = shorter;
    if (shorter.lines == whole.lines)
      break;
  }
  if (best.lines == call.lines) {
    reply.message = "going on reaches too little more of the library to pay";
    return reply;
  }
  // Other inputs need more steps to get as far, but some would need no end.
  const bool goesToEnd =
      whole.ends && whole.steps <= 4 * (callWork + best.steps);
  reply.until = {true, std::min(bound, goesToEnd ? 16 * (callWork + whole.steps)
                                                 : 2 * best.steps)};
  reply.message =
      fmt::format("{} reaches {} library lines, and the call alone {}",
                  goesToEnd ? "going on to the host's end" : "that",
                  goesToEnd ? whole.lines : best.lines, call.lines);
  // The rest of a test suite is slow and may not depend on the input at all. So
  // the call alone keeps the part of the work that it has of the lines.
  const std::uint64_t steps = goesToEnd ? whole.steps : best.steps;
  if (steps > overhead && steps > 4 * (callWork - overhead)) {
    constexpr double mostShort = 0.75;
    reply.shortShare = std::min(mostShort, static_cast<double>(call.lines) /
                                               static_cast<double>(best.lines));
    reply.message += fmt::format("; {:.0f}% of the work goes to the call alone",
                                 100 * reply.shortShare);
  }
  return reply;
}

} // namespace

Reply survey(Session &session) {
  // This code is not optimised.
  sandbox::timeoutMicroseconds *= 4;
  Reply reply = chooseDistance(session);
  sandbox::timeoutMicroseconds /= 4;
  if (session.request.alsoProbes && session.tiers.startsQuick) {
    sandbox::Sandbox::setUntil({});
    reply.hasPassedProbes = session.runUnchanged().ending != Ending::Faulted &&
                            !probe(session).finding;
  }
  return reply;
}

} // namespace invivo::worker
