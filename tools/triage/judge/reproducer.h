// Makes an input's finding happen, whatever its kind takes. With a finding, the
// last execution is the one to report.
#pragma once

#include "tools/triage/judge/leaks.h"

namespace invivo::worker {

/// With none, the captured call runs unchanged.
using MaybeInput = std::optional<std::string_view>;

class Reproducer {
public:
  explicit Reproducer(Session &session) : session(session) {}

  /// Tries every way. The input that stands for the captured call is reset if
  /// only that call itself has the fault.
  std::optional<Finding> find(MaybeInput &input);

  /// Looks only for a finding of the model's kind, though it may meet a crash.
  std::optional<Finding> findLike(const Finding &model, MaybeInput input);

  std::optional<Finding> findUndefined(std::string_view input, Address place);
  LeakFinder &leaks();

private:
  std::optional<Finding> findCrash(MaybeInput input);
  /// Among the last execution's undefined operations.
  std::optional<Finding>
  chooseUndefined(std::string_view input,
                  const std::function<bool(const Finding &)> &isWanted);

  Session &session;
  std::optional<LeakFinder> leakFinder;
};

} // namespace invivo::worker
