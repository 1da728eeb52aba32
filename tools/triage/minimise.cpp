// Cuts a finding's input down in two ways: to the fewest bytes, and to the
// least change from the captured call.
#include "tools/triage/judge/weighing.h"
#include "tools/triage/triage.h"
#include "typesys/inputs/minimiser.h"
#include "typesys/synthesis/reducer.h"

#include <chrono>

namespace invivo::worker {
namespace {

/// For each of the two ways. Only slow executions run into the time limit.
constexpr unsigned mostTries = 5000;
constexpr std::chrono::seconds longest{3};
constexpr std::uint64_t hangMicroseconds = 60'000;

/// An input that only just passes a limit may not pass it in another build.
bool isOnlyTooLarge(const Finding &finding, const std::string &smallest) {
  constexpr std::size_t plainlySmall = 256;
  return (finding.kind == "stack-overflow" ||
          finding.kind == "out-of-memory") &&
         smallest.size() > plainlySmall;
}

std::string reduce(const Session &session, const Minimiser &minimiser,
                   const std::string &input) {
  const synthesis::Reducer reducer{
      session.drivers, [&](const synthesis::Sequence &changed) {
        return minimiser.recurs(session.codec->encode(changed));
      }};
  synthesis::Sequence sequence = session.codec->decode(input);
  reducer.simplify(sequence);
  reducer.shorten(sequence, minimiser.isSpent);
  return session.codec->encode(sequence);
}

} // namespace

MinimiseTask::Answer minimise(Session &session, const MinimiseTask &task,
                              const Status &status) {
  if (session.runsHost())
    session.runUnchanged();
  // A short time limit will do here, since the engine confirms the result with
  // the full one.
  if (session.setup.isKnownHang)
    session.timeoutMicroseconds =
        std::min(session.timeoutMicroseconds, hangMicroseconds);
  Reproducer reproducer(session);
  MaybeInput given = task.input;
  auto start = std::chrono::steady_clock::now();
  const auto model = reproducer.find(given);
  if (!model || !given || !model->ownIds().contains(session.plan.soughtFinding))
    return {};

  // An input that hangs would take all of the search's time.
  constexpr int slowestTry = 4;
  const std::uint64_t needed =
      (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  session.timeoutMicroseconds =
      std::min(session.timeoutMicroseconds,
               std::max(hangMicroseconds, slowestTry * needed));
  unsigned tries = 0;
  start = std::chrono::steady_clock::now();
  const Minimiser minimiser{
      session.plan.layout, session.captured,
      [&](const std::string &input) {
        ++tries;
        auto finding = reproducer.findLike(*model, input);
        if (finding && finding->id == model->id && task.weighsDoubts)
          weighDoubts(session, reproducer, input, *finding);
        return finding && finding->id == model->id &&
               finding->verdict.rule == model->verdict.rule;
      },
      [&] {
        return tries >= mostTries || status.shouldStop ||
               std::chrono::steady_clock::now() - start > longest;
      }};
  const std::string found(*given);
  if (session.codec) {
    std::string reduced = reduce(session, minimiser, found);
    if (isOnlyTooLarge(*model, reduced))
      return {};
    return {.smallest = std::move(reduced)};
  }
  const std::string smallest = minimiser.smallest(found);
  if (isOnlyTooLarge(*model, smallest))
    return {};
  tries = 0;
  start = std::chrono::steady_clock::now();
  std::string nearest = minimiser.nearest(found);
  if (smallest != found)
    if (std::string other = minimiser.nearest(smallest);
        minimiser.distance(other) < minimiser.distance(nearest))
      nearest = std::move(other);
  return {.smallest = nearest.size() < smallest.size() && !nearest.empty()
                          ? nearest
                          : smallest,
          .nearest = nearest};
}

} // namespace invivo::worker
