// Large programs start on quick code. INVIVO_TIER=both treats these as large.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

const std::string threeFiles = "-O2 used.c rarely_used.c unused.c";

std::string replayOf(const Json &finding) {
  return "invivo replay image.ivi out/" + finding["input"].get<std::string>();
}

} // namespace

TEST_CASE("only the files that run are optimised") {
  Workspace space("speed");
  space.capture("-DPLANTED=1 " + threeFiles);
  space.set("INVIVO_CACHE", space.path("code"));
  space.set("INVIVO_TIER", "both");
  const auto entriesAfter = [&](int status, const std::string &input) {
    space.write("input", input);
    space.expect(status, "invivo replay --until return image.ivi input");
    return std::stoi(space.output("ls code/llvmcache-* | wc -l"));
  };
  constexpr int quickFiles = 4;
  CHECK(entriesAfter(0, "12") == quickFiles + 1);
  CHECK(entriesAfter(1, "!?") == quickFiles + 2);
}

TEST_CASE("a seed gives the same result whatever the cache holds") {
  Workspace space("speed");
  space.capture("-DPLANTED=1 " + threeFiles);
  space.set("INVIVO_TIER", "both");
  const auto result = [&] {
    CHECK(space.fuzz(1, "--runs 30000")["findings"].size() == 1);
    return space.output("cd out; sha1sum corpus/*/* findings/*/*.txt");
  };
  const std::string cold = result();
  CHECK(result() == cold);
  space.fuzz(1, "--runs 30000");
  space.expect(0, "INVIVO_TIER=optimised invivo replay image.ivi");
  CHECK(result() == cold);
}

TEST_CASE("a fault that only quick code has replays on quick code") {
  Workspace space("speed");
  space.write("seeds/trigger", "!");
  const std::string options = "--runs 20 --corpus seeds";
  space.capture("-O2 -DPLANTED=1 dead_read.c");
  const Json finding = space.fuzz(1, options)["findings"][0];
  CHECK(finding["confirmed"] == true);
  CHECK_THAT(space.expect(1, replayOf(finding)).out,
             contains("heap-buffer-overflow"));

  space.capture("-O2 dead_read.c");
  space.fuzz(0, options);
}

TEST_CASE("the stack that quick code takes is no finding") {
  Workspace space("speed");
  space.write("seeds/deep", "!!");
  space.capture("-O2 deep_frames.c");
  CHECK_THAT(
      space.expect(1, "INVIVO_TIER=quick invivo replay image.ivi seeds/deep")
          .out,
      contains("stack-overflow"));
  space.set("INVIVO_TIER", "both");
  const Json summary = space.fuzz(0, "--runs 20 --corpus seeds");
  CHECK(summary["doubtful"].empty());
  CHECK(summary["passed_over"].contains("not-repeated"));
}

TEST_CASE("quick code prunes no corpus") {
  Workspace space("speed");
  space.capture(threeFiles);
  space.fuzz(0, "--runs 20000");
  // Enough of one path to be pruned, and to last until the runs are spent.
  space.expect(0, "cd out/corpus/target\n"
                  "for i in {100..299}; do\n"
                  "  printf $i >$(printf $i | sha1sum | cut -c-40)\n"
                  "done");
  const std::string corpus = space.output("ls out/corpus/target");
  space.set("INVIVO_TIER", GENERATE("quick", "both"));
  space.write("before", corpus);
  const auto pruned = [&] {
    space.expect(0, "invivo-jit-fuzz image.ivi --runs 200 --seed 2 -o out");
    return space.output("ls out/corpus/target | comm -13 - before");
  };
  CHECK(pruned().empty());
  space.set("INVIVO_TIER", "optimised");
  CHECK_FALSE(pruned().empty());
}

} // namespace invivo::test
