#include "tools/worker/fuzzing/whole_runs.h"

namespace invivo::worker {
namespace {

/// From the steps that the captured run took with its input to the bound, and
/// from that to the bound for an input that does something new.
constexpr std::uint64_t growth = 16;
constexpr std::uint64_t leastBound = 100'000;

} // namespace

WholeRuns::WholeRuns(Session &session, bool awaitsHang)
    : session(session), awaitsHang(awaitsHang) {
  session.usesFakeStack = 0;
  sandbox::Sandbox::weighStepsByTime();
  const double fromMain = measureCost(0);
  const auto outline = [&] {
    return std::tuple(session.execution.ending, session.lastResult(),
                      session.continuation.stepsOfCall(),
                      session.heap.allocationCount());
  };
  const auto expected = outline();
  const std::uint64_t steps = session.continuation.stepsOfCall();
  // Quick code would take seconds for each run from main.
  constexpr std::uint64_t manySteps = 1'000'000;
  if (steps > manySteps)
    session.insistOnOptimised();
  // These two count from the start of an execution.
  const auto skipped = session.keys || session.setup.options.failsAllocations
                           ? std::nullopt
                           : session.addCheckpoint(session.seed());
  const double resumed = skipped ? measureCost(*skipped) : fromMain;
  usesCheckpoints = resumed < fromMain && outline() == expected;
  if (usesCheckpoints)
    commandShare = std::min(1.0, 4 * resumed / fromMain);
  else
    session.sandbox.dropCheckpoints();
  if (usesCheckpoints &&
      session.plan.layout.front().kind == Field::Kind::Dialogue)
    session.addDeepCheckpoints();
  const std::uint64_t before = std::min(skipped.value_or(0), steps);
  const bool hasOptions =
      std::ranges::count(session.plan.layout, Field::Kind::CommandLine,
                         &Field::kind) > 0;
  const std::uint64_t spare = hasOptions ? 2 * before : before;
  const std::uint64_t rest = std::max(growth * (steps - before), leastBound);
  bound = spare + rest;
  longBound = spare + growth * rest;
  sandbox::Sandbox::boundCall(bound);
  session.clearCounters();
}

double WholeRuns::measureCost(std::uint64_t skippedSteps) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds longEnough{20};
  constexpr int mostRounds = 5;
  Clock::duration least = Clock::duration::max();
  for (int round = 0; round < mostRounds && (round < 2 || least < longEnough);
       ++round) {
    const auto start = Clock::now();
    session.run(session.seed());
    least = std::min(least, Clock::now() - start);
    if (session.setup.mustRepeat)
      return static_cast<double>(session.continuation.stepsOfCall() -
                                 skippedSteps);
  }
  return static_cast<double>(least.count());
}

void WholeRuns::prepareFor(std::string_view input) {
  if (usesCheckpoints)
    session.addCheckpoint(input);
}

bool WholeRuns::isCutShort() const {
  return session.execution.ending == sandbox::Ending::OutOfSteps &&
         !session.hasLeftCall();
}

bool WholeRuns::reachesNewEdge() {
  bool isNew = false;
  std::size_t edge = 0;
  for (const AddressRange counters : session.feedback.counters()) {
    isReached.resize(std::max(isReached.size(), edge + counters.size()));
    for (const char count :
         std::span(pointerAt<char>(counters.begin), counters.size())) {
      if (count != 0 && !isReached[edge]) {
        isReached[edge] = true;
        isNew = true;
      }
      ++edge;
    }
  }
  return isNew;
}

void WholeRuns::runWithin(std::uint64_t steps, std::string_view input) {
  session.clearCounters();
  sandbox::Sandbox::boundCall(steps);
  session.run(input);
}

bool WholeRuns::complete(std::string_view input) {
  if (isCutShort() && reachesNewEdge()) {
    runWithin(longBound, input);
    // Options may well ask for a long run, so they are tried on their own
    // first.
    if (isCutShort() && awaitsHang && session.hasChangedCommandLine()) {
      Texts fields = session.captured;
      for (std::size_t i = 0; i < fields.size(); ++i)
        if (session.lastValues()[i].isChanged)
          fields[i] = session.lastValues()[i].bytes;
      runWithin(bound, encodeInput(fields));
      if (isCutShort())
        return false;
      runWithin(bound, input);
    }
    if (isCutShort() && std::exchange(awaitsHang, false))
      runWithin(0, input);
  }
  return !isCutShort();
}

} // namespace invivo::worker
