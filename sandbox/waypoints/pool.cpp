#include "sandbox/waypoints/pool.h"

#include <algorithm>
#include <utility>

namespace invivo::sandbox {

using waypoints::Measure;

WaypointPool::WaypointPool(Reducer reduce, Word start, Measure measure,
                           std::size_t keyCount)
    : reduce(std::move(reduce)), start(start), measure(measure),
      all(keyCount, start) {}

void WaypointPool::setCaptured(std::span<const KeyValue> values) {
  for (const KeyValue &one : values)
    captured[one.key] = reduce(start, one.value);
}

Word WaypointPool::distanceOf(Word aggregate) const {
  return std::max(aggregate, start) - std::min(aggregate, start);
}

Word WaypointPool::capturedAt(std::uint32_t key) const {
  const auto found = captured.find(key);
  return found == captured.end() ? start : found->second;
}

Word WaypointPool::rankOf(std::uint32_t key) const {
  const Word distance = distanceOf(all[key]);
  return measure == Measure::Rise
             ? distance - std::min(distance, distanceOf(capturedAt(key)))
             : distance;
}

void WaypointPool::dropSuperseded(std::vector<Holder> &own,
                                  Word aggregate) const {
  for (std::size_t i = 0; i + 1 < own.size();) {
    Word without = start;
    for (const Holder &other : own)
      if (&other != &own[i])
        without = reduce(without, other.given.value);
    if (without != aggregate) {
      ++i;
      continue;
    }
    --own[i].waypoint->heldKeys;
    own.erase(own.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

bool WaypointPool::offer(std::string_view input,
                         std::span<const KeyValue> values) {
  std::shared_ptr<Waypoint> added;
  for (const KeyValue &one : values) {
    if (one.key >= all.size())
      all.resize(one.key + 1, start);
    const Word aggregate = reduce(all[one.key], one.value);
    if (aggregate == std::exchange(all[one.key], aggregate))
      continue;
    if (!added)
      added = std::make_shared<Waypoint>(Waypoint{std::string(input)});
    ++added->heldKeys;
    std::vector<Holder> &own = holders[one.key];
    own.push_back({one, added});
    dropSuperseded(own, aggregate);
    if (!leader || rankOf(one.key) > rankOf(*leader))
      leader = one.key;
  }
  if (!added)
    return false;
  std::erase_if(kept, [](const auto &one) { return one->heldKeys == 0; });
  kept.push_back(added);
  return true;
}

const std::string &WaypointPool::choose(std::minstd_rand &random) const {
  if (leader && measure == Measure::Peak && random() % 2 == 0)
    return holders.at(*leader).back().waypoint->input;
  // What has just made progress is the likeliest to make more.
  const std::size_t age =
      random() % (1 + random() % (1 + random() % kept.size()));
  return kept[random() % 4 == 0 ? random() % kept.size()
                                : kept.size() - 1 - age]
      ->input;
}

/// The input is the one that alone has most keys which the captured call lacks.
WaypointPool::Best WaypointPool::widest() const {
  Best best{holders.size(), captured.size(), holders.size()};
  std::map<const Waypoint *, std::size_t> counts;
  std::size_t most = 0;
  for (const auto &[key, own] : holders) {
    const Holder &first = own.front();
    const std::size_t count =
        captured.contains(key) ? 0 : ++counts[first.waypoint.get()];
    if (count > most || !best.waypoint) {
      most = count;
      best.site = first.given.site;
      best.waypoint = first.waypoint;
    }
  }
  return best;
}

WaypointPool::Best WaypointPool::best() const {
  if (measure == Measure::Keys)
    return widest();
  Best best{start, start};
  for (const auto &[key, aggregate] : captured)
    if (distanceOf(aggregate) > distanceOf(best.captured))
      best.captured = aggregate;
  if (!leader)
    return best;
  const Holder &holder = holders.at(*leader).back();
  return {all[*leader],
          measure == Measure::Rise ? capturedAt(*leader) : best.captured,
          rankOf(*leader), holder.given.site, holder.waypoint};
}

} // namespace invivo::sandbox
