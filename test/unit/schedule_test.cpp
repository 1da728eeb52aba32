#include "test/support/catch.h"
#include "tools/engine/planning/schedule.h"

namespace invivo::campaign {
namespace {

/// Returns the work that each point got. Only `fruitful` gains anything.
std::vector<double> simulate(std::size_t points, std::size_t snapshots,
                             double budget, std::size_t fruitful) {
  std::vector<Schedule::Entry> entries;
  entries.reserve(points * snapshots);
  for (std::size_t i = 0; i < points * snapshots; ++i)
    entries.push_back({.point = i / snapshots});
  Schedule schedule(entries, budget, false);
  std::vector<double> work(points);
  for (double left = budget; left > 1e-9;) {
    const auto slice = schedule.choose([](std::size_t) { return true; });
    if (!slice)
      break;
    const double spent = std::min(slice->work, left);
    const std::size_t point = entries[slice->entry].point;
    const bool isFirst = schedule.entries[slice->entry].slices == 0;
    schedule.begin(*slice);
    schedule.finish(*slice, {spent});
    schedule.reward(slice->entry,
                    {isFirst, spent, 0, point == fruitful ? spent : 0});
    work[point] += spent;
    left -= spent;
  }
  return work;
}

bool isFirstEntry(std::size_t entry) { return entry == 0; }

/// Returns what is left of the budget once only other entries may have it.
double fillWithFirst(Schedule &schedule, double left) {
  while (const auto slice = schedule.choose(isFirstEntry, left)) {
    schedule.begin(*slice);
    schedule.finish(*slice, {slice->work});
    left -= slice->work;
  }
  return left;
}

} // namespace

TEST_CASE(
    "every point is explored, and the fruitful one gets most of the rest") {
  const std::vector<double> work = simulate(40, 3, 3600, 39);
  CHECK(std::ranges::min(work) >= 5);
  CHECK(work[39] > 2000);
}

TEST_CASE("the snapshot that reaches a diff gets most of the work") {
  Schedule schedule({{.point = 0, .nearness = Nearness::Far}, {.point = 1}},
                    600, false);
  std::array<double, 2> work{};
  while (work[0] + work[1] < 600) {
    const auto slice = schedule.choose([](std::size_t) { return true; })
                           .value_or(Schedule::Slice{0, 600});
    schedule.begin(slice);
    schedule.finish(slice, {slice.work});
    work.at(slice.entry) += slice.work;
  }
  CHECK(work[0] > 0);
  CHECK(work[1] > 10 * work[0]);
}

TEST_CASE("no slice goes to a snapshot that is unusable or busy") {
  Schedule schedule({{.point = 0, .isUsable = false}, {.point = 1}}, 60, false);
  CHECK_FALSE(schedule.choose([](std::size_t entry) { return entry == 0; }));
  CHECK(schedule.choose([](std::size_t) { return true; })
            .value_or(Schedule::Slice())
            .entry == 1);
}

TEST_CASE(
    "a ready snapshot fills the wait for others, but leaves their share") {
  Schedule schedule({{.point = 0}, {.point = 1}, {.point = 2}}, 100, false);
  const double left = fillWithFirst(schedule, 100);
  // Two explorations of 5, and a quarter of the budget.
  CHECK(left >= 35);
  CHECK(left < 40);
  CHECK(schedule.firstNeeding(std::not_fn(isFirstEntry), isFirstEntry, left) ==
        1);
  CHECK(schedule.choose([](std::size_t) { return true; }, left)
            .value_or(Schedule::Slice())
            .isExploring);
}

TEST_CASE(
    "a resumed campaign keeps work for a snapshot that is slow to prepare") {
  Schedule schedule({{{.slices = 1}, 0}, {{.slices = 1}, 1}}, 60, false);
  const double left = fillWithFirst(schedule, 60);
  CHECK(left >= 15);
  CHECK(left < 30);
  CHECK(schedule.firstNeeding(std::not_fn(isFirstEntry), isFirstEntry, left) ==
        1);
}

TEST_CASE("every snapshot has a shard, and every shard a snapshot") {
  const std::uint64_t points = GENERATE(1, 2, 7);
  const std::uint64_t snapshots = GENERATE(1, 3);
  const std::uint64_t shards = GENERATE(1, 2, 5, 40);
  std::set<std::uint64_t> busy;
  for (std::uint64_t i = 0; i < points * snapshots; ++i) {
    std::size_t owners = 0;
    for (std::uint64_t shard = 1; shard <= shards; ++shard)
      if (isInShare({shard, shards}, i / snapshots, points, i % snapshots,
                    snapshots)) {
        ++owners;
        busy.insert(shard);
      }
    CHECK((shards <= points ? owners == 1 : owners >= 1));
  }
  CHECK(busy.size() == shards);
}

TEST_CASE("with no gain anywhere, points take even slices") {
  const std::vector<double> work = simulate(5, 2, 7200, 5);
  CHECK(std::ranges::max(work) < 1.2 * std::ranges::min(work));
}

TEST_CASE(
    "a small budget reaches the first points, each before a second snapshot") {
  const std::vector<double> work = simulate(100, 3, 4, 100);
  CHECK(work[7] == 0.5);
  CHECK(std::ranges::count(work, 0.0) == 92);
}

} // namespace invivo::campaign
