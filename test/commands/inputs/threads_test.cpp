// Threads from before the capture run, in an order that is part of the input.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

/// Leaves the folder of the build with the bug.
void checkThreadedTwins(const Workspace &space, const std::string &file) {
  INFO(file);
  space.write("seeds/trigger", "!");
  const std::string options = "--runs 4000 --corpus seeds";
  space.capture("-O2 -g " + file);
  const Json clean = space.fuzz(0, options);
  CHECK(clean["doubtful"].empty());
  CHECK(clean["unfinished_executions"] == 0);
  space.capture("-O2 -g -DPLANTED=1 " + file);
  CHECK(placesOf(space.fuzz(1, options)["findings"]) == markedIn(space, file));
}

} // namespace

TEST_CASE("the capture cuts no thread's transfer short") {
  const Workspace space("network");
  space.expect(0, "invivo-cc interrupted.c -o host");
  CHECK(space.output(fmt::format("invivo-capture {} -- ./host",
                                 GENERATE("", "--point target"))) ==
        "2097152 0 8 abcdefgh\n");
}

TEST_CASE("a bug in a pool's thread is found") {
  checkThreadedTwins(Workspace("network"), "old_pool.c");
}

TEST_CASE("a bug that needs an order of threads is found, and always replays") {
  const Workspace space("network");
  checkThreadedTwins(space, GENERATE("lock_order.c", "freed_meanwhile.c"));
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("the order of the threads") &&
                 contains("only by chance"));

  const Json replays = Json::parse(
      space
          .expect(1,
                  "input=$(echo out/findings/*/input)\n"
                  "invivo replay --json image.ivi $(yes $input | head -n 50)")
          .out)["replays"];
  REQUIRE(replays.size() == 50);
  const std::string id = space.output("printf %s $(ls out/findings)");
  CHECK(std::ranges::all_of(replays, [&](const Json &replay) {
    return replay["finding"]["id"] == id;
  }));
}

} // namespace invivo::test
