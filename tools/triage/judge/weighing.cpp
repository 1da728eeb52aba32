#include "tools/triage/judge/weighing.h"

namespace invivo::worker {
void weighDoubts(Session &session, Reproducer &reproducer,
                 std::string_view input, Finding &finding) {

  if (!finding.isDoubtful() && reproducer.findLike(finding, input))
    judge(session, input, finding);
}

bool DoubtedFaults::isWorthWeighing(const std::string &id) const {
  constexpr unsigned firstWeighings = 32;
  constexpr std::uint64_t share = 4;
  return !weighings.contains(id) || weighings.at(id) < firstWeighings ||
         spent * share < session.executionCount();
}

void DoubtedFaults::weigh(const std::string &id,
                          const std::function<void()> &work) {
  const std::uint64_t before = session.executionCount();
  work();
  ++weighings[id];
  spent += session.executionCount() - before;
}

} // namespace invivo::worker
