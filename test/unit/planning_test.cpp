// On the stored image of the demo, whose point is ledgerRun(ledger, script,
// length).
#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/engine/planning/routes.h"
#include "tools/model/formats/plan_file.h"

namespace invivo {

namespace {

const Path demoFolder = Path(INVIVO_SOURCE_DIR) / "test/fixtures/v10";

const Image &demoImage() {
  static const Image image =
      test::valueOf(Image::open(demoFolder / "image.ivi"));
  return image;
}

Result<Point> planDemo(PointChoice choice = {}) {
  choice.names = {"ledgerRun"};
  return INVIVO_TRY(findPoints({&demoImage(), 1}, choice)).front();
}

} // namespace

TEST_CASE(
    "a plan ties a buffer to its length, and starts from the captured bytes") {
  const Point point = test::valueOf(planDemo());
  REQUIRE(point.plan().layout.size() == 1);
  CHECK(point.plan().layout[0].ties.at(0).name == "length");
  CHECK(point.targets[0].captured == Texts{"close 2;pay 0 1 75;"});
}

TEST_CASE("a constraint bounds the plan, and a wrong name in one is refused") {
  CHECK(test::valueOf(planDemo({.constraints = {"length <= 30"}}))
            .plan()
            .layout.at(0)
            .domain.most == 30);
  CHECK_THAT(planDemo({.constraints = {"lenght <= 30"}}).error().message,
             test::contains("'length'"));
}

TEST_CASE("a repair changes the plan once") {
  Point point = test::valueOf(planDemo());
  const Repair repair{Repair::Kind::NotEmpty, point.plan().layout.at(0).name};
  CHECK(test::valueOf(addRepair(point, repair)));
  CHECK(point.plan().layout.at(0).domain.least == 1);
  CHECK_FALSE(test::valueOf(addRepair(point, repair)));
}

TEST_CASE(
    "a point whose only guess is withdrawn says why it cannot be fuzzed") {
  Point point = test::valueOf(planDemo());
  test::valueOf(
      withdrawGuess(point, std::string(point.plan().layout.at(0).name)));
  CHECK_FALSE(point.canBeFuzzed());
  CHECK_THAT(point.targets[0].obstacle, test::contains("--constraint"));
}

TEST_CASE("a finding runs on its own snapshot, under its stored limits") {
  Plan plan = test::valueOf(
      readPlan(listFolders(demoFolder / "out/findings").at(0) / "plan.json"));
  plan.limits.timeoutSeconds = 7;
  const std::vector<Route> routes = test::valueOf(findRoutes(
      demoImage(), {test::valueOf(planDemo())}, {"input", plan, true}, {}, {}));
  REQUIRE(routes.size() == 1);
  CHECK(routes[0].setup.plan.snapshot == plan.snapshot);
  CHECK(routes[0].setup.plan.limits.timeoutSeconds == 7);
}

} // namespace invivo
