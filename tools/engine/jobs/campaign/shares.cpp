// Which snapshots are a shard's. Every shard works that out alone, from the
// same ranking, so none has to hear from another.
#include "tools/engine/jobs/campaign/stages.h"

namespace invivo::campaign {

void takeShare(State &state, std::vector<Schedule::Entry> &entries) {
  const std::uint64_t captured =
      std::ranges::count_if(state.points, [](const FuzzedPoint &point) {
        return !point.synthesis && !point.isOnlyCaller;
      });
  std::uint64_t rank = 0;
  for (const FuzzedPoint &point : state.points) {
    // Drivers stand for many functions, so every shard has them.
    if (point.synthesis)
      continue;
    for (std::size_t i = 0; i < point.jobs.size(); ++i)
      entries[point.jobs[i]].isUsable = state.jobs[point.jobs[i]].isOwn =
          !point.isOnlyCaller &&
          isInShare(state.summary.shard, rank, captured, i, point.jobs.size());
    ++rank;
  }
}

bool takeOtherShares(State &state) {
  bool hasTaken = false;
  for (std::size_t i = 0; i < state.jobs.size(); ++i)
    if (!state.jobs[i].point.isOnlyCaller &&
        !std::exchange(state.jobs[i].isOwn, true))
      hasTaken = state.schedule.entries[i].isUsable = true;
  if (hasTaken)
    state.note("none of this shard's snapshots can be fuzzed, so it takes "
               "those of the others");
  return hasTaken;
}

bool hasShareOf(const State &state, const FuzzedPoint &point) {
  return std::ranges::any_of(
      point.jobs, [&](std::size_t index) { return state.jobs[index].isOwn; });
}

} // namespace invivo::campaign
