// Leaks, failed allocations and undefined arithmetic.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

const std::string withTriggers = "--runs 400 --corpus seeds";

void writeTwoTriggers(const Workspace &space) {
  space.write("seeds/first", "!");
  space.write("seeds/second", "?");
}

/// One image serves with and without the option, and a finding needs it no
/// more.
void checkOnRequest(const Workspace &space, const std::string &program,
                    const std::string &option) {
  writeTwoTriggers(space);
  space.capture("-O2 " + program);
  CHECK(space.fuzz(0, withTriggers + option)["doubtful"].empty());
  space.capture("-O2 -DPLANTED=1 " + program);
  space.fuzz(0, withTriggers);
  const Json summary = space.fuzz(1, withTriggers + option);
  CHECK(summary["executions"] == 400);
  CHECK(placesOf(summary["findings"]) == markedIn(space, program));
  space.expect(
      0, "for found in out/findings/*; do\n"
         "  cmp $found/report.txt <(invivo replay image.ivi $found/input)\n"
         "done");
  CHECK(Json::parse(
            space.expect(1, "invivo-jit-fuzz image.ivi -o out --runs 1 --json")
                .out)["findings"] == summary["findings"]);
}

} // namespace

TEST_CASE("each allocation fails in turn, on request") {
  const Workspace space("checks");
  checkOnRequest(space, "allocations.c", " --fail-allocations");
  CHECK_THAT(space.output("cat out/findings/*/plan.json"),
             contains("\"failing_allocation\": 23"));
  CHECK_THAT(
      space.output("cat out/findings/*/report.txt"),
      contains("Allocation 23 of the execution was made to fail, here:"));
}

TEST_CASE("a leak after the return shows the failed allocation's callers") {
  const Workspace space("checks");
  const auto fuzz = [&](const std::string &flags, int status) {
    space.expect(0,
                 "invivo-cc -g late_loader*.c -o host " + flags +
                     "\ninvivo-capture -o image.ivi --point target -- ./host");
    space.fuzz(status, "--runs 20 --until exit --fail-allocations");
  };
  fuzz("-O1", 0);
  fuzz("-O1 -DPLANTED=1", 1);
  CHECK_THAT(
      space.output("sed -n '/made to fail/,/^$/p' out/findings/*/report.txt"),
      contains(" in load ") && contains(" in main "));
}

TEST_CASE("what the C library loses by itself is no finding") {
  const Workspace space("checks");
  space.capture("-O2 uses_regex.c");
  space.fuzz(0, "--runs 300 --fail-allocations");
  space.capture("-O2 -DPLANTED=1 uses_regex.c");
  CHECK(placesOf(space.fuzz(1, "--runs 300 --fail-allocations")["findings"]) ==
        markedIn(space, "uses_regex.c"));
}

TEST_CASE("undefined arithmetic is found on request") {
  const Workspace space("checks");
  checkOnRequest(space, "arithmetic.c", " --undefined");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("2147483647 + 33 does not fit a signed 32-bit integer") &&
                 contains("a shift of a 32-bit value by 63"));
}

TEST_CASE("a block that anything points to is no leak") {
  const Workspace space("checks");
  writeTwoTriggers(space);
  space.write("seeds/protects", "!p");
  space.capture("-O2 kept_blocks.c");
  CHECK(space.fuzz(0, withTriggers)["doubtful"].empty());
  space.capture("-O2 -DPLANTED=1 kept_blocks.c");
  const Json findings = space.fuzz(1, withTriggers)["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["kind"] == "leak");
  space.fuzz(0, withTriggers + " --no-leaks");
}

TEST_CASE("leaks are not looked for where the captured call has one") {
  const Workspace space("checks");
  writeTwoTriggers(space);
  space.capture("-O2 always_leaks.c");
  CHECK_THAT(space.fuzz(0, withTriggers)["notes"].dump(),
             contains("leaks are not looked for"));
}

} // namespace invivo::test
