// Cuts a confirmed finding's input down twice.
#include "sandbox/guest/signals.h"
#include "tools/worker/explanation.h"
#include "tools/worker/tasks.h"
#include "typesys/minimiser.h"
#include "typesys/synthesis/reducer.h"

#include <chrono>

namespace invivo::worker {
namespace {

/// For each of the two. Only slow executions meet the clock.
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

Reply minimise(Session &session, Status &status) {
  const Request &request = session.request;
  if (sandbox::continuation.goesOn)
    session.runUnchanged();
  // The caller tries the result for the whole time.
  if (request.expectedKind == "timeout")
    sandbox::timeoutMicroseconds =
        std::min(sandbox::timeoutMicroseconds, hangMicroseconds);
  Reproducer reproducer(session);
  MaybeInput given = request.input;
  const auto model = reproducer.find(given);
  if (!model || !given || model->id != request.plan.soughtFinding)
    return {};

  unsigned tries = 0;
  auto start = std::chrono::steady_clock::now();
  const Minimiser minimiser{
      request.plan.layout, request.captured,
      [&](const std::string &input) {
        ++tries;
        auto finding = reproducer.findLike(*model, input);
        if (finding && finding->id == model->id && request.weighsDoubts)
          weighDoubts(session, reproducer, input, *finding);
        return finding && finding->id == model->id &&
               finding->doubt == model->doubt;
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
    return {.input = std::move(reduced)};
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
  return {.input = nearest.size() < smallest.size() && !nearest.empty()
                       ? nearest
                       : smallest,
          .nearest = nearest};
}

} // namespace invivo::worker
