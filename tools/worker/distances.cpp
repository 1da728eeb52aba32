#include "tools/worker/distances.h"

#include <cmath>

namespace invivo::worker {

bool Distances::run(std::string_view input, bool hasLoaded) {
  using sandbox::continuation;
  const Request &request = session.request;
  const double share = request.shortShare;
  const bool isPartial = shortCredit > 0;
  sandbox::Sandbox::setUntil(isPartial ? Until() : request.plan.until);
  session.run(input);
  constexpr double stepsOfRestore = 100;
  // With only a number of runs to spend, a short one is no cheaper.
  const bool countsRuns =
      request.runs != UINT64_MAX && std::isinf(request.seconds);
  const double work =
      countsRuns
          ? 1
          : stepsOfRestore + static_cast<double>(continuation.stepsOfCall() +
                                                 continuation.stepsAfterCall());
  if (hasLoaded)
    shortCredit += isPartial ? -work : work * share / (1 - share);
  return isPartial;
}

} // namespace invivo::worker
