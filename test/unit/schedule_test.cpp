#include "test/support/catch.h"
#include "tools/libinvivo/campaign/schedule.h"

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
    const auto turn = schedule.next([](std::size_t) { return true; });
    if (!turn)
      break;
    const double spent = std::min(turn->work, left);
    const std::size_t point = entries[turn->entry].point;
    schedule.finish(*turn, {spent, 0, point == fruitful ? spent : 0});
    work[point] += spent;
    left -= spent;
  }
  return work;
}

} // namespace

TEST_CASE(
    "every point is screened, and the fruitful one gets most of the rest") {
  const std::vector<double> work = simulate(40, 3, 3600, 39);
  CHECK(std::ranges::min(work) >= 5);
  CHECK(work[39] > 2000);
}

TEST_CASE("with no gain anywhere, points take even turns") {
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
