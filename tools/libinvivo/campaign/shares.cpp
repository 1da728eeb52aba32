// Which snapshots are a shard's. Every shard works that out alone, from the
// same ranking, so none has to hear from another.
#include "tools/libinvivo/campaign/stages.h"

namespace invivo::campaign {
namespace {

/// There and back again, so that the first shard does not get the best of every
/// round. All from 0.
std::uint64_t dealtTo(std::uint64_t rank, std::uint64_t shards) {
  return rank / shards % 2 == 0 ? rank % shards : shards - 1 - rank % shards;
}

/// The snapshot and the point are places among so many.
bool isInShare(const Shard &shard, std::uint64_t point, std::uint64_t points,
               std::uint64_t snapshot, std::uint64_t snapshots) {
  const std::uint64_t own = shard.index - 1;
  if (points >= shard.count)
    return dealtTo(point, shard.count) == own;
  const std::uint64_t sharers = (shard.count - 1 - point) / points + 1;
  const std::uint64_t parts = std::min(sharers, snapshots);
  return own % points == point && snapshot % parts == own / points % parts;
}

} // namespace

void takeShare(State &state, std::vector<Schedule::Entry> &entries) {
  const std::uint64_t captured =
      std::ranges::count(state.points, nullptr, &FuzzedPoint::synthesis);
  std::uint64_t rank = 0;
  for (const FuzzedPoint &point : state.points) {
    // Drivers stand for many functions, so every shard has them.
    if (point.synthesis)
      continue;
    for (std::size_t i = 0; i < point.jobs.size(); ++i)
      entries[point.jobs[i]].isUsable = state.jobs[point.jobs[i]].isOwn =
          isInShare(state.options.shard, rank, captured, i, point.jobs.size());
    ++rank;
  }
}

bool takeOtherShares(State &state) {
  bool hasTaken = false;
  for (std::size_t i = 0; i < state.jobs.size(); ++i)
    if (!std::exchange(state.jobs[i].isOwn, true))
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
