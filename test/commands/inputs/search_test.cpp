// The techniques that get the search through formats.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

void captureSeed(const Workspace &space, const std::string &program,
                 int planted) {
  space.expect(
      0, fmt::format("invivo-cc -O2 -g -DPLANTED={} seed_host.c {} -o host\n"
                     "invivo-capture -o image.ivi --point target -- ./host",
                     planted, program));
}

/// The bug is found, and replays on the unchanged code. Its twin has none.
void checkSearch(const std::string &program, unsigned runs,
                 const std::string &kind = "heap-buffer-overflow") {
  INFO(program);
  const Workspace space("search");
  const std::string options = fmt::format("--until return --runs {}", runs);
  captureSeed(space, program, 1);
  CHECK(each(space.fuzz(1, options)["findings"], "kind") == Values{kind});
  space.expect(1, "invivo replay image.ivi out/findings/*/input");
  captureSeed(space, program, 0);
  const Json summary = space.fuzz(0, options);
  CHECK(summary["doubtful"].empty());
}

} // namespace

TEST_CASE("numbers are solved in the digits that the input spells them in") {
  checkSearch("digits.c", 10'000);
}

TEST_CASE("colouring tells which of many equal bytes a comparison sees") {
  checkSearch("zeros.c", 10'000);
}

TEST_CASE("keywords are solved where the library compares single bytes") {
  checkSearch("letters.c", 5'000);
}

TEST_CASE("checksums are passed and repaired, one within another") {
  checkSearch("checksums.c", 20'000);
}

TEST_CASE("a crash that needs a wrong checksum to pass is never reported") {
  checkSearch("trusted_checksum.c", 20'000);
}

TEST_CASE("data is mutated behind its decoder") {
  checkSearch(GENERATE("packed.c -lz", "packed.c -lz -DWINDOW=31",
                       "packed.c -lz -DWINDOW=-15", "base64.c"),
              30'000);
}

TEST_CASE("sizes and offsets stay right while an input grows") {
  checkSearch(GENERATE("boxes.c", "exact_boxes.c"), 30'000);
}

TEST_CASE("reads of a table lead through an automaton") {
  checkSearch("automaton.c", 30'000);
}

TEST_CASE("the words of a text are recombined") {
  checkSearch("statements.c", 200'000);
}

TEST_CASE("a copy is made just too large for its block") {
  checkSearch("tight_copy.c", 20'000);
}

TEST_CASE("very long inputs are tried, unless the user has set a limit") {
  checkSearch("nesting.c", 200'000, "stack-overflow");
  const Workspace space("search");
  captureSeed(space, "nesting.c", 1);
  space.fuzz(0, "--until return --runs 200000 --max-len 4096");
}

TEST_CASE(
    "the time that a very long input takes is no finding, nor is it kept") {
  const Workspace space("search");
  captureSeed(space, "quadratic.c", 0);
  space.fuzz(0, "--until return --runs 20000");
  CHECK(space.output("find out/corpus -type f -size +4096c").empty());
}

TEST_CASE("an exported target repairs checksums too") {
  const Workspace space("search");
  captureSeed(space, "trusted_checksum.c", 1);
  space.expect(0, "invivo export --libfuzzer image.ivi -o targets");
  CHECK_THAT(space.run("targets/target -seed=1 -runs=50000").err,
             contains("heap-buffer-overflow"));
  space.expect(1, "invivo replay image.ivi crash-*");
}

} // namespace invivo::test
