// A whole tree of processes is captured, and of its calls, those that differ.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <set>

namespace invivo::test {
namespace {

const std::string buildMember = "invivo-cc suite_member.c plain.c -o member\n";
const std::string captureSuite = "invivo-capture -o image.ivi ";

std::multiset<std::string> valuesOf(const Json &image, int argument) {
  std::multiset<std::string> values;
  for (const Json &snapshot : image["snapshots"])
    values.insert(snapshot["arguments"][argument]["value"].get<std::string>());
  return values;
}

} // namespace

TEST_CASE("a parallel test suite passes and fails as it does alone") {
  const Workspace space("campaign");
  space.expect(0, buildMember);
  space.write("Makefile", "check: passes fails forks crashes\n"
                          "passes fails forks crashes:\n"
                          "\tperl -e 'exit(system(@ARGV) != 0)' ./member $@\n");
  space.write("CTestTestfile.cmake", "foreach(way passes fails forks crashes)\n"
                                     "  add_test(${way} ./member ${way})\n"
                                     "endforeach()\n");
  space.write("meson.build",
              "project('suite')\n"
              "foreach way : ['passes', 'fails', 'forks', 'crashes']\n"
              "  test(way, find_program('member'), args: way)\n"
              "endforeach\n");
  const std::string suite =
      GENERATE("make -k -j4 check", "ctest -j4",
               "sh -c 'meson setup build >/dev/null && meson test -C build'");
  const auto verdictsOf = [&](const std::string &command) {
    return space.output(
        "{ " + command +
        " || echo \"status $?\"; } 2>&1 |\n"
        "  grep -oE 'status [0-9]+$|\\w+\\] Error|\\w+ \\((Failed|SEGFAULT)|"
        "^(Ok|Fail): +[0-9]+' | sort; rm -rf build");
  };
  const std::string alone = verdictsOf(suite);
  CHECK(std::ranges::count(alone, '\n') >= 3);
  CHECK(verdictsOf(captureSuite + "--calls 4 --point target -- " + suite) ==
        alone);
  CHECK(valuesOf(space.inspect(), 0) ==
        std::multiset<std::string>{R"("passes")", R"("fails")", R"("forks")",
                                   R"("crashes")"});
}

TEST_CASE("a host that never ends leaves an image when it is told to stop") {
  const Workspace space("campaign");
  const auto [way, signal, status] = GENERATE(
      table<const char *, const char *, int>({{"serves", "TERM", 143},
                                              {"serves", "INT", 130},
                                              {"stays", "TERM", 137}}));
  // Without job control, a background command ignores SIGINT.
  space.expect(status, fmt::format("{}set -m\n"
                                   "{}--point target -- ./member {} &\n"
                                   "until [ -e ready ]; do sleep 0.05; done\n"
                                   "kill -{} $!; wait $!",
                                   buildMember, captureSuite, way, signal));
  CHECK(space.fuzz(0, "--runs 100")["executions"] == 100);
}

TEST_CASE("the seeds that were kept stay once their room is used up") {
  const Workspace space("campaign");
  space.expect(
      0,
      "invivo-cc -O0 many_inputs.c -o host\n"
      "invivo-capture -o image.ivi --image-limit 4 --point target -- ./host");
  // A quarter of the limit holds 20 of them.
  CHECK(space.fuzz(0, "--runs 1 --until return")["points"][0]["corpus"] >= 20);
}

TEST_CASE("of a million calls, those that differ are kept") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  CHECK(space.output(fmt::format("invivo-cc -g -DPLANTED={} "
                                 "million_calls.c -o host\n{}{} -- ./host",
                                 planted, captureSuite,
                                 planted ? "" : "--point parseRecord")) ==
        "1 of 1000001\n");
  // Discovery also takes the other caller for a point.
  if (!planted)
    CHECK(valuesOf(space.inspect(), 1) ==
          std::multiset<std::string>{R"("record 0")", R"("another caller")",
                                     R"("record 600000")"});
  CHECK(space.fuzz(planted, "--runs 600 --until return")["findings"].size() ==
        static_cast<std::size_t>(planted));
  CHECK(space.output("cat out/corpus/*/* | grep -c 'rare kind'") == "1\n");
  // A seed that breaks a constraint is left out, not cut to fit.
  space.fuzz(0, "--runs 3 --until return --point parseRecord --constraint "
                "'len(data) != 12'");
  space.expect(1, "grep -rq 'rare kind' out/corpus");
}

TEST_CASE("telling calls apart follows no pointer that the host may not") {
  const Workspace space("campaign");
  CHECK(space.output("invivo-cc wild_arguments.c -o host\n" + captureSuite +
                     "--point parse -- ./host") == "5\n");
}

TEST_CASE("a test's callback that trusts its own input gives no finding") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  space.expect(0,
               fmt::format("cp trusting_callback.c library.c\n"
                           "invivo-cc -DLIBRARY -DPLANTED={} -c library.c\n"
                           "invivo-cc trusting_callback.c library.o -o host\n"
                           "{}--point parse -- ./host",
                           planted, captureSuite));
  CHECK(space.fuzz(planted)["doubtful"].size() ==
        static_cast<std::size_t>(1 - planted));
}

TEST_CASE("a file that the host has already checked gives no finding") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  space.write("data", "12345678");
  space.expect(
      0,
      fmt::format("cp reopened_file.c library.c\n"
                  "invivo-cc -DLIBRARY -DPLANTED={0} -c library.c\n"
                  "invivo-cc -DPLANTED={0} reopened_file.c library.o -o host\n"
                  "{1}--point loadIndex -- ./host",
                  planted, captureSuite));
  CHECK(space.fuzz(planted)["doubtful"].size() ==
        static_cast<std::size_t>(1 - planted));
}

TEST_CASE("signal handlers may call the points that they interrupt") {
  const Workspace space("campaign");
  CHECK(space.output("invivo-cc interrupted_calls.c -o host\n" + captureSuite +
                     "--point measure --point addUp -- ./host") == "done\n");
}

TEST_CASE(
    "an image stores shared pages once, and says what its limit dropped") {
  const Workspace space("campaign");
  const std::string capture = captureSuite + "--calls 4 --point target ";
  space.expect(0, "invivo-cc growing_heap.c plain.c -o host\n" + capture +
                      "-- ./host");
  const Json whole = space.inspect();
  CHECK(whole["snapshots"].size() == 4);
  // Apart, the four would hold 20 MB of blocks.
  CHECK(whole["bytes"] < 12 << 20);
  CHECK_THAT(space.expect(0, capture + "--image-limit 7 -- ./host").err,
             contains("dropped 2 calls of target for the limit of 7 MB"));
  const Json cut = space.inspect();
  CHECK(cut["snapshots"].size() == 2);
  CHECK(cut["bytes"] <= 7 << 20);
  CHECK(space.fuzz(0, "--runs 100")["notes"].empty());
}

} // namespace invivo::test
