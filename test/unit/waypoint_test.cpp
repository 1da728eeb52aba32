#include "sandbox/waypoints/bursts.h"
#include "sandbox/waypoints/pool.h"
#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/engine/store/corpus.h"
#include "tools/protocol/worker_channel.h"
#include "typesys/support/sha1.h"

namespace invivo::test {

using sandbox::KeyValue;
using sandbox::WaypointPool;
using waypoints::Reduction;

TEST_CASE("a pool's few members alone give its aggregates") {
  const Reduction reduction =
      GENERATE(Reduction::Maximum, Reduction::Union, Reduction::Magnitudes);
  constexpr std::uint32_t keys = 6;
  constexpr unsigned bits = 12;
  const auto newPool = [&] {
    return WaypointPool(std::bind_front(sandbox::reduceBy, reduction), 0,
                        waypoints::Measure::Peak, keys);
  };
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it is meant to repeat.
  std::minstd_rand random(1);
  WaypointPool pool = newPool();
  std::map<std::string, std::vector<KeyValue>> given;
  for (unsigned i = 0; i < 400; ++i) {
    std::vector<KeyValue> &values = given[std::to_string(i)];
    for (std::uint32_t key = random() % 3; key < keys; key += 1 + random() % 3)
      values.push_back({key, key, random() % (2U << i * bits / 400)});
    pool.offer(std::to_string(i), values);
    WaypointPool again = newPool();
    for (const auto &member : pool.members())
      again.offer(member->input, given.at(member->input));
    REQUIRE(std::ranges::equal(again.aggregates(), pool.aggregates()));
    REQUIRE(pool.members().size() <=
            keys * (reduction == Reduction::Maximum ? 1 : bits));
  }
}

TEST_CASE("slow waypoints leave half of the work to coverage") {
  const Layout layout(1);
  const std::vector<std::string> captured = {"input"};
  Mutator mutator(
      layout, captured,
      [](std::uint8_t *, std::size_t size, std::size_t) { return size; });
  static std::int64_t work = 1'000'000'000;
  const auto theirsOfTenThousand = [&](sandbox::WaypointBursts::Meter meter) {
    sandbox::WaypointBursts bursts(
        [&](std::minstd_rand &) { return captured.data(); }, 1, meter);
    std::array<std::uint8_t, 16> buffer{};
    unsigned theirs = 0;
    for (unsigned i = 0; i < 10'000; ++i) {
      const bool isTheirs = bursts.mutate(mutator, buffer, i).has_value();
      theirs += isTheirs ? 1 : 0;
      work += isTheirs ? 9 : 1;
    }
    return theirs;
  };
  CHECK(theirsOfTenThousand([] { return work; }) == 1000);
  CHECK(theirsOfTenThousand(nullptr) == 5000);
}

TEST_CASE("slices that overlap lose no waypoint, and leave none behind") {
  const Workspace space;
  space.expect(0, "mkdir corpus");
  Corpus corpus(space.path("corpus"), space.path("staging"));
  WaypointLedger ledger;
  const auto report =
      [&](const std::string &snapshot, WaypointLedger::ByDomain &seen,
          const std::vector<std::string> &inputs, bool isComplete = true) {
        worker::WaypointReport all{{{"perf", {}}}, inputs, isComplete};
        for (const std::string &input : inputs)
          all.domains["perf"].names.insert(sha1Of(input));
        valueOf(storeWaypoints(all, snapshot, seen, ledger, corpus));
        return space.output("cat corpus/* | fold -w 1 | sort | tr -d '\\n'");
      };
  valueOf(corpus.add("c"));
  WaypointLedger::ByDomain first;
  CHECK(report("one", first, {"c", "x", "y"}) == "cxy");
  // Each of two jobs takes another of two equals for the spare one.
  WaypointLedger::ByDomain second = ledger.heldBy("one");
  CHECK(report("one", first, {"x"}) == "cx");
  CHECK(report("one", second, {"y"}) == "cy");
  // Another snapshot has a use for it too.
  WaypointLedger::ByDomain other;
  CHECK(report("two", other, {"y"}) == "cy");
  CHECK(report("one", second, {"z"}) == "cyz");
  // It has not yet run all that it started from.
  CHECK(report("two", other, {}, false) == "cyz");
  CHECK(report("two", other, {}) == "cz");
}

} // namespace invivo::test
