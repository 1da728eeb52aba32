// The judge's experiments, within a campaign's time.
#pragma once

#include "tools/triage/judge/reproducer.h"

namespace invivo::worker {

/// Runs the input, and then `judge`. The last execution is no longer
/// the input's afterwards.
void weighDoubts(Session &session, Reproducer &reproducer,
                 std::string_view input, Finding &finding);

/// Limits the time spent on faults that have been doubted. Another input may
/// show one with no doubt, so it is judged again, but only in a small share of
/// all executions.
class DoubtedFaults {
public:
  explicit DoubtedFaults(const Session &session) : session(session) {}

  bool isWorthWeighing(const std::string &id) const;
  /// Calls it, and counts its executions.
  void weigh(const std::string &id, const std::function<void()> &work);

private:
  const Session &session;
  std::map<std::string, unsigned> weighings;
  std::uint64_t spent = 0;
};

} // namespace invivo::worker
