// The folders' lines, waypoints and statistics.
#include "tools/engine/jobs/merge/merge.h"

namespace invivo::merging {
namespace {

using namespace campaign;

/// Keeps the greater value, so that an empty one never wins and order does not
/// matter.
template <class T> void keepGreater(T &kept, const T &other) {
  kept = std::max(kept, other);
}

void addDomain(WaypointLedger::Domain &sum, WaypointLedger::Domain &added) {
  const auto worth = [](const WaypointLedger::Domain &domain) {
    const Record &best = domain.best;
    return std::tuple(!best.input.empty(), domain.basis, best.rank, best.input,
                      best.value, best.captured, best.unit, best.file,
                      best.line);
  };
  if (worth(added) > worth(sum)) {
    sum.basis = added.basis;
    sum.best = added.best;
  }
  for (auto &[snapshot, names] : added.held)
    sum.held[snapshot].merge(names);
}

void addPoint(StoredPoint &sum, StoredPoint &added) {
  // A shard has an entry for every point, with no slices for those of others.
  keepGreater(sum.plan, added.plan);
  for (const auto &[key, stats] : added.snapshots)
    if (SnapshotStats &kept = sum.snapshots[key];
        std::tie(stats.slices, stats.rate, stats.credit) >
        std::tie(kept.slices, kept.rate, kept.credit))
      kept = stats;
  mergeLines(sum.newLines, added.newLines);
  for (auto &[name, domain] : added.waypoints.domains)
    addDomain(sum.waypoints.domains[name], domain);
  sum.waypoints.onlyWaypoints.merge(added.waypoints.onlyWaypoints);
}

/// What the best of the shards had reached by each second.
void addHistory(std::vector<Milestone> &sum,
                const std::vector<Milestone> &added) {
  std::vector<Milestone> all = std::exchange(sum, {});
  all.insert(all.end(), added.begin(), added.end());
  std::ranges::sort(all, [](const Milestone &one, const Milestone &other) {
    return std::tie(one.seconds, other.lines) <
           std::tie(other.seconds, one.lines);
  });
  for (const Milestone &milestone : all)
    if (sum.empty() || milestone.lines > sum.back().lines)
      sum.push_back(milestone);
}

} // namespace

void addSchedule(StoredSchedule &sum, StoredSchedule added, bool isMerged) {
  keepGreater(sum.code, added.code);
  keepGreater(sum.slices, added.slices);
  keepGreater(sum.seconds, added.seconds);
  keepGreater(sum.sourceRoot, added.sourceRoot);
  for (const auto &[id, path] : added.images)
    keepGreater(sum.images[id], path);
  mergeLines(sum.total, added.total);
  mergeLines(sum.captured, added.captured);
  sum.checksums.merge(added.checksums);
  for (auto &[name, point] : added.points)
    addPoint(sum.points[name], point);
  // A merged folder's last milestone was added by finishSchedule, and belongs
  // to no shard.
  if (isMerged && !added.history.empty())
    added.history.pop_back();
  addHistory(sum.history, added.history);
  sum.branches.insert(sum.branches.end(), added.branches.begin(),
                      added.branches.end());
}

Lines finishSchedule(StoredSchedule &sum) {
  for (auto &[name, point] : sum.points)
    removeLines(point.newLines, sum.captured);
  Lines reached = sum.reached();
  std::erase_if(sum.branches, [&](const Branch &branch) {
    return hasLine(reached, branch.file, branch.target);
  });
  keepLargest(sum.branches);
  if (!sum.history.empty())
    sum.history.push_back({std::max(sum.seconds, sum.history.back().seconds),
                           countLines(reached)});
  return reached;
}

} // namespace invivo::merging
