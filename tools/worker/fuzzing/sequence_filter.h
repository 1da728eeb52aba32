// Passes on the faults of synthesized calls, reduced and judged. Most are of
// calls that no real program makes, so each gets only a share of the time.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

class SequenceFilter {
public:
  /// All outlive this.
  SequenceFilter(Session &session, std::set<std::string> &known,
                 PassedOver &passedOver)
      : session(session), known(known), passedOver(passedOver) {}

  /// Of the last execution.
  void note(Finding finding);

  /// The IDs of the doubtful ones that call no target, and are not passed on.
  std::set<std::string> unlisted;

private:
  synthesis::Sequence madeCalls() const;
  bool callsTarget(const synthesis::Sequence &sequence) const;
  bool isLongHang(Finding finding, synthesis::Sequence &sequence);

  Session &session;
  std::set<std::string> &known;
  PassedOver &passedOver;
  /// By ID and driver.
  std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> counts;
  unsigned hangsLookedAt = 0;
};

} // namespace invivo::worker
