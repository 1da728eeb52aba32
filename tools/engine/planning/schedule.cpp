#include "tools/engine/planning/schedule.h"

#include <algorithm>
#include <map>
#include <set>

namespace invivo::campaign {
namespace {

constexpr double shortestExploration = 1;
constexpr double longestExploration = 5;
/// The share of the work after exploration that goes by recent gain. The rest
/// goes by rank, as a snapshot that has long found nothing may yet do so.
constexpr double shareForGain = 0.75;
/// Rates that add up to less hardly count.
constexpr double negligibleRate = 0.02;

} // namespace

Schedule::Schedule(std::vector<Entry> given, double budget, bool countsRuns)
    : entries(std::move(given)), budget(budget), countsRuns(countsRuns) {
  std::map<std::size_t, std::size_t> counts;
  std::vector<std::tuple<Nearness, std::size_t, std::size_t>> rounds;
  rounds.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    rounds.emplace_back(entries[i].nearness, counts[entries[i].point]++, i);
  std::set<std::size_t> points;
  for (const Entry &entry : entries)
    if (entry.isUsable)
      points.insert(entry.point);
  std::ranges::sort(rounds);
  for (const auto &[nearness, round, entry] : rounds)
    order.push_back(entry);

  // With a diff, exploration only has to show which snapshots reach it, and so
  // gets less time.
  const double spare = isFocused() ? budget / 4 : budget;
  const auto all =
      static_cast<double>(std::ranges::count(entries, true, &Entry::isUsable));
  const auto least = static_cast<double>(
      points.size() <= fewPoints ? fewSnapshots : fewPoints);
  const double count =
      std::min(all, std::max(least, spare / 2 / shortestExploration));
  explored = explorationsLeft = static_cast<std::size_t>(count);
  // Where the shares are tiny, a second round would be all overhead.
  const double share = spare / static_cast<double>(explored);
  explorationWork = std::min(
      share, std::clamp(share / 2, shortestExploration, longestExploration));

  auto promises = static_cast<std::size_t>(std::min(count, least));
  for (const std::size_t index : order)
    if (Entry &entry = entries[index];
        promises > 0 && awaitsExploration(entry)) {
      entry.isPromised = true;
      --promises;
    }
}

bool Schedule::awaitsExploration(const Entry &entry) const {
  return entry.isUsable && explorationsLeft > 0 && entries.size() > 1 &&
         entry.slices == 0 && entry.running == 0;
}

double Schedule::explorationOf(const Entry &entry) const {
  return explorationWork / (entry.isMinor ? 8 : 1);
}

bool Schedule::isFocused() const {
  return std::ranges::any_of(entries, [](const Entry &entry) {
    return entry.nearness != Nearness::Reaches;
  });
}

/// Gives most of the work to snapshots that reach the diff. The others keep a
/// little, as they may yet get there.
void Schedule::focus(std::vector<double> &shares) const {
  const std::map<Nearness, double> weights = {
      {Nearness::Reaches, 36}, {Nearness::MayReach, 3}, {Nearness::Far, 1}};
  std::map<Nearness, double> sums;
  for (std::size_t i = 0; i < entries.size(); ++i)
    if (shares[i] > 0)
      sums[entries[i].nearness] += shares[i];
  double total = 0;
  for (const auto &[nearness, sum] : sums)
    total += weights.at(nearness);
  for (std::size_t i = 0; i < entries.size(); ++i)
    if (const Nearness nearness = entries[i].nearness; shares[i] > 0)
      shares[i] *= weights.at(nearness) / total / sums[nearness];
}

std::vector<double> Schedule::shares() const {
  struct Group {
    double usable = 0;
    double bestRate = 0;
  };
  std::map<std::size_t, Group> points;
  double weights = 0;
  for (const Entry &entry : entries) {
    if (!entry.isUsable)
      continue;
    Group &group = points[entry.point];
    weights += group.usable++ == 0 ? entry.weight : 0;
    group.bestRate = std::max(group.bestRate, entry.rate);
  }
  // Untried snapshots of a fruitful point are worth a try.
  const double bestRate = std::ranges::max(entries, {}, &Entry::rate).rate;
  const auto rateOf = [&](const Entry &entry) {
    if (entry.wasTooSlow)
      return bestRate;
    const Group &group = points[entry.point];
    return entry.slices > 0 ? entry.rate : group.bestRate / group.usable;
  };
  double rates = 0;
  for (const Entry &entry : entries)
    rates += entry.isUsable ? rateOf(entry) : 0;
  const double perRate = shareForGain / (rates + negligibleRate);
  std::vector<double> result;
  result.reserve(entries.size());
  for (const Entry &entry : entries)
    result.push_back(!entry.isUsable
                         ? 0
                         : perRate * rateOf(entry) +
                               (1 - perRate * rates) * entry.weight / weights /
                                   points[entry.point].usable);
  if (isFocused())
    focus(result);
  return result;
}

void Schedule::charge(std::size_t entry, double work) {
  const std::vector<double> owed = shares();
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i].credit += work * owed[i];
  entries[entry].credit -= work;
}

/// Slices double in length, since each one has to start a process and run the
/// corpus again.
double Schedule::lengthFor(const Entry &entry) const {
  const double longest = countsRuns ? 1000 : 60;
  const double paying = 4 * (entry.overhead + entry.countingOverhead);
  if (std::ranges::count(entries, true, &Entry::isUsable) == 1)
    return std::max({countsRuns ? longest / 4 : longestExploration,
                     std::min(entry.spent, longest), paying});
  // With several snapshots, no single slice may take most of the budget.
  return std::max({explorationWork,
                   std::min({entry.spent, longest, budget / 16}),
                   std::min(paying, budget / 4)});
}

std::optional<Schedule::Claim>
Schedule::mostOwed(const EntryTest &isReady) const {
  const std::vector<double> owed = shares();
  std::optional<Claim> best;
  for (const std::size_t i : order)
    if (const double work = entries[i].credit + explorationWork * owed[i];
        entries[i].isUsable && isReady(i) && (!best || work > best->work))
      best = {i, work};
  return best;
}

/// For the promised explorations, and for whichever of them turns out best.
double Schedule::promisedWork() const {
  double promised = 0;
  for (const Entry &entry : entries)
    if (entry.isPromised && awaitsExploration(entry))
      promised += explorationOf(entry);
  return promised > 0 && budget < unlimited ? promised + budget / 4 : 0;
}

/// The promised ones, and as many others as there is room for.
std::vector<std::size_t> Schedule::nextExplorations(double left) const {
  const auto promised = std::ranges::count_if(entries, [&](const Entry &entry) {
    return entry.isPromised && awaitsExploration(entry);
  });
  double room = std::min(static_cast<double>(explorationsLeft) -
                             static_cast<double>(promised),
                         (left - promisedWork()) / explorationWork);
  std::vector<std::size_t> next;
  for (const std::size_t i : order)
    if (awaitsExploration(entries[i]) && (entries[i].isPromised || --room >= 0))
      next.push_back(i);
  return next;
}

std::optional<Schedule::Slice> Schedule::choose(const EntryTest &isReady,
                                                double left) const {
  const std::vector<std::size_t> explorations = nextExplorations(left);
  for (const std::size_t i : explorations)
    if (isReady(i))
      return Slice{i, explorationOf(entries[i]), true};
  const auto best = mostOwed(isReady);
  if (!best)
    return std::nullopt;
  double reserved = promisedWork();
  // A resumed campaign promises no exploration, but has to prepare all again.
  const auto isResuming = [&](std::size_t i) {
    return entries[i].slices > 0 && entries[i].spent == 0 && !isReady(i);
  };
  if (const auto waiting = mostOwed(isResuming);
      waiting && waiting->work > best->work)
    reserved = std::max(reserved, std::min(waiting->work, budget / 2));
  if (reserved > 0 && left - reserved < explorationWork)
    return std::nullopt;
  double work = std::min(lengthFor(entries[best->entry]), left - reserved);
  // Those that become ready meanwhile still get their turn.
  if (!explorations.empty())
    work = std::min(work, std::max(explorationWork, left / 8));
  return Slice{best->entry, work};
}

void Schedule::begin(const Slice &slice) {
  // It is charged in advance, so that the next worker picks another snapshot.
  if (slice.isExploring)
    --explorationsLeft;
  else
    charge(slice.entry, slice.work);
  ++entries[slice.entry].running;
}

void Schedule::finish(const Slice &slice, const Outcome &outcome) {
  Entry &entry = entries[slice.entry];
  --entry.running;
  if (!slice.isExploring)
    charge(slice.entry, outcome.work - slice.work);
  if (outcome.work <= 0) {
    explorationsLeft += slice.isExploring ? 1 : 0;
    return;
  }
  entry.wasTooSlow = ++entry.slices == 1 && outcome.wasTooSlow;
  entry.spent += outcome.work;
  entry.overhead = outcome.overhead;
}

void Schedule::reward(std::size_t index, const Yield &yield) {
  if (yield.work <= 0)
    return;
  constexpr double weightOfPast = 0.25;
  Entry &entry = entries[index];
  const double rate = yield.gain / yield.work;
  const double past = yield.isFirst ? rate : entry.rate;
  entry.rate = weightOfPast * past + (1 - weightOfPast) * rate;
  // A slice that ended before any mutation says nothing about the snapshot,
  // which keeps a fair rate.
  if (!yield.hasMutated)
    entry.rate = std::max(entry.rate,
                          std::ranges::max(entries, {}, &Entry::rate).rate / 8);
  entry.countingOverhead = yield.overhead;
}

std::optional<std::size_t> Schedule::firstNeeding(const EntryTest &needsWork,
                                                  const EntryTest &isReady,
                                                  double left) const {
  for (const std::size_t i : nextExplorations(left))
    if (needsWork(i))
      return i;
  const auto waiting = mostOwed(needsWork);
  const auto best = mostOwed(isReady);
  return waiting && (!best || waiting->work > best->work)
             ? std::optional(waiting->entry)
             : std::nullopt;
}

bool isInShare(const Shard &shard, std::uint64_t point, std::uint64_t points,
               std::uint64_t snapshot, std::uint64_t snapshots) {
  const std::uint64_t own = shard.index - 1;
  // Points are dealt in snake order, so that the first shard does not get the
  // best of every round.
  if (const std::uint64_t seat = point % shard.count; points >= shard.count)
    return (point / shard.count % 2 == 0 ? seat : shard.count - 1 - seat) ==
           own;
  // With more shards than points, those of one point divide its snapshots.
  const std::uint64_t sharers = (shard.count - 1 - point) / points + 1;
  const std::uint64_t parts = std::min(sharers, snapshots);
  return own % points == point && snapshot % parts == own / points % parts;
}

} // namespace invivo::campaign
