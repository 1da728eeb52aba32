// Long inputs, many snapshots, and the work that is done beside the slices.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("a long input is fuzzed through short ones, and is not copied") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  const int needsLength = GENERATE(0, 1);
  space.expect(
      0, fmt::format("invivo-cc -g -O1 -DPLANTED={} -DNEEDS_LENGTH={} "
                     "long_input.c -o host\n"
                     "invivo-capture -o image.ivi --point target -- ./host",
                     planted, needsLength));
  const Json summary = space.fuzz(planted, "--runs 200000 --until return");
  CHECK(each(summary["findings"], "kind") ==
        (planted ? Values{"heap-buffer-overflow"} : Values{}));
  CHECK(std::stoi(space.output("find out/corpus -size +1024k | wc -l")) <= 3);
}

TEST_CASE("a snapshot beyond a point's first few is tried and fuzzed too") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  space.expect(
      0, fmt::format(
             "invivo-cc -g -DPLANTED={} many_states.c -o host\n"
             "invivo-capture -o image.ivi --point parse --calls 28 -- ./host",
             planted));
  const Json summary = space.fuzz(planted, "--runs 112000 --until return");
  CHECK_THAT(summary["notes"].dump(),
             contains("unlike in the others, 'options' cannot change"));
  CHECK(each(summary["findings"], "function") ==
        (planted ? Values{"parse"} : Values{}));
}

TEST_CASE("a budget of time is spent whole, on every point, and no more") {
  const Workspace space("campaign");
  space.expect(0, "invivo-cc -g many_points.c many_points_host.c -o host\n"
                  "invivo-capture -o image.ivi --point check0 --point check1 "
                  "--point parseDeep -- ./host");
  const Json summary =
      space.fuzz(0, fmt::format("--time 3 --jobs {}", GENERATE(1, 2)));
  CHECK(summary["seconds"] >= 3);
  CHECK(summary["seconds"] < 4);
  CHECK(summary["left_out"].empty());
  CHECK(summary["coverage"]["lines_fuzzed"] >
        summary["coverage"]["lines_captured"]);
}

TEST_CASE("what the last slice finds is confirmed after the time is up") {
  const Workspace space("checks");
  const int planted = GENERATE(0, 1);
  space.capture(fmt::format("-O2 -DPLANTED={} freed_by_callee.c", planted));
  space.expect(0, "mkdir seeds; printf ! >seeds/first");
  const Json summary = space.fuzz(planted, "--time 1 --corpus seeds");
  CHECK(each(summary["findings"], "kind") ==
        (planted ? Values{"heap-use-after-free"} : Values{}));
}

} // namespace invivo::test
