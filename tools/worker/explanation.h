// A finding's report. Only here are the doubts looked into that take further
// executions.
#pragma once

#include "tools/worker/report.h"
#include "tools/worker/reproducer.h"

namespace invivo::worker {

/// For the finding of the last execution: sets its report, and any doubt. False
/// if it does not happen again.
bool explain(Session &session, Reproducer &reproducer, Finding &finding,
             Context context);

/// Only the doubt, for an input whose finding is no timeout. It leaves another
/// execution as the last.
void weighDoubts(Session &session, Reproducer &reproducer,
                 std::string_view input, Finding &finding);

/// The faults that an input has shown in doubt. Another input may show the same
/// without, so they are weighed again, in a small share of all executions.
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
