// Many points and workers, and a campaign that is killed and goes on.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <random>
#include <regex>
#include <set>

namespace invivo::test {
namespace {

const std::string fuzzImage =
    "invivo-jit-fuzz image.ivi -o out --seed 1 --no-synthesize ";

void captureManyPoints(const Workspace &space, const std::string &flags,
                       const std::string &points) {
  space.expect(
      0,
      fmt::format("invivo-cc -g {} many_points.c many_points_host.c -o host\n"
                  "invivo-capture -o image.ivi {} -- ./host",
                  flags, points));
}

Json summaryOf(const Workspace &space) {
  return Json::parse(space.read("out/summary.json"));
}

std::map<std::string, int> executionsOf(const Json &summary) {
  std::map<std::string, int> executions;
  for (const Json &point : summary["points"])
    executions[point["function"]] = point["executions"];
  return executions;
}

std::set<std::string> idsOf(const Json &summary) {
  std::set<std::string> ids;
  for (const Json &finding : summary["findings"])
    ids.insert(finding["id"].get<std::string>());
  return ids;
}

/// Defines `worker`, which prints the id of a fuzzing worker of the last
/// background command.
const std::string findWorker =
    "until [ -e out/summary.json ]; do sleep 0.05; done\n"
    "child() { until grep -ho '[0-9]*' /proc/$1/task/*/children; do :; done; "
    "}\n"
    "worker() { child $(child $!); }\n";

} // namespace

TEST_CASE(
    "a small budget goes to the best points, and the rest come next time") {
  const Workspace space("campaign");
  captureManyPoints(space, "", "");
  const Outcome first = space.expect(0, fuzzImage + "--runs 800");
  const Json leftOut = summaryOf(space)["left_out"];
  REQUIRE(leftOut.size() == 4);
  CHECK(executionsOf(summaryOf(space))["parseDeep"] == 100);
  CHECK_THAT(first.out, contains("Left out, for lack of time: " +
                                 leftOut[0].get<std::string>()));
  const Json coverage = summaryOf(space)["coverage"];
  space.expect(0, fuzzImage + "--runs 400");
  for (const Json &name : leftOut)
    CHECK(executionsOf(summaryOf(space))[name] > 0);
  CHECK(summaryOf(space)["coverage"]["lines_fuzzed"] >=
        coverage["lines_fuzzed"]);
}

TEST_CASE("after exploration, most work goes where new lines are found") {
  const Workspace space("campaign");
  captureManyPoints(space, "",
                    "--point check0 --point check1 --point parseDeep");
  auto executions = executionsOf(space.fuzz(0, "--runs 30000 --until return"));
  CHECK(executions["check0"] >= 2000);
  CHECK(executions["parseDeep"] >
        std::max(executions["check0"], executions["check1"]));
}

TEST_CASE("a point that hangs on most inputs does not starve the others") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  captureManyPoints(space, fmt::format("-DPLANTED={}", planted),
                    "--point parseSlowly --point check0");
  const Json summary =
      space.fuzz(planted, "--runs 8000 --timeout 0.2 --until return "
                          "--constraint 'len(data) == size'");
  CHECK(summary["executions"] == 8000);
  CHECK(executionsOf(summary)["check0"] >= (planted ? 7000 : 2000));
}

TEST_CASE("inputs pass between the snapshots of a point, in several images") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  space.capture(fmt::format("-DPLANTED={} two_modes.c", planted));
  space.expect(0,
               fmt::format("invivo-cc -DPLANTED={} two_modes.c host.o -o host\n"
                           "SECOND_MODE=1 invivo-capture -o second.ivi "
                           "--point target -- ./host",
                           planted));
  const Outcome outcome = space.expect(
      planted,
      "invivo-jit-fuzz image.ivi second.ivi -o out --runs 300000 --seed 1");
  CHECK(summaryOf(space)["points"].size() == 1);
  if (planted) {
    CHECK(summaryOf(space)["findings"][0]["image"] == "second.ivi");
    CHECK_THAT(outcome.out, contains("invivo replay second.ivi out/findings/"));
  }
}

TEST_CASE("jobs share the runs, the corpus and the findings") {
  const Workspace space("campaign");
  const int planted = GENERATE(0, 1);
  space.capture(fmt::format("-DPLANTED={} many_bugs.c", planted));
  const Json summary = space.fuzz(planted, "--runs 60001 --jobs 3");
  CHECK(summary["executions"] == 60001);
  CHECK(summary["notes"].empty());
  CHECK(idsOf(summary).size() == summary["findings"].size());
  CHECK(summary["points"][0]["corpus"] ==
        std::stoi(space.output("ls out/corpus/target | wc -l")));
}

TEST_CASE("the supervisor outlives its workers, and no worker outlives it") {
  const Workspace space;
  space.capture("plain.c");
  const std::string start =
      "rm -rf out; " + fuzzImage + "2>log &\n" + findWorker;
  space.expect(0, start +
                      "until grep -q restarted log; do\n"
                      "  kill -KILL $(worker) || true; sleep 0.5\n"
                      "done\n"
                      "kill -STOP $(worker) || true; kill -TERM $!; wait $!");
  CHECK(summaryOf(space)["executions"] > 0);
  space.expect(
      0, start +
             "id=$(worker); kill -KILL $!\n"
             "while grep -qs ') [RSD] ' /proc/$id/stat; do sleep 0.05; done");
}

TEST_CASE("a campaign that is killed at any moment loses nothing") {
  const Workspace space("campaign");
  space.capture("-DPLANTED=1 many_bugs.c");
  space.expect(0, "mkdir scratch; touch log");
  const std::string campaign = "TMPDIR=$PWD/scratch " + fuzzImage;
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937 random(1);
  std::set<std::string> reported;
  int lines = 0;
  for (int kill = 0; kill < 50; ++kill) {
    const unsigned moment = 10 + random() % 600;
    INFO("kill " << kill << ", after " << moment << " ms");
    space.expect(137, fmt::format("{}--jobs {} 2>>log &\n"
                                  "sleep {}e-3; kill -KILL $!; wait $!",
                                  campaign, 1 + kill % 2, moment));
    const std::string log = space.read("log");
    const std::regex verdict(R"(SUMMARY: .* in (step\d+)\n)");
    for (std::sregex_iterator match(log.begin(), log.end(), verdict);
         match != std::sregex_iterator(); ++match)
      reported.insert((*match)[1]);
    if (reported.empty() && !space.exists("out/summary.json"))
      continue;
    std::set<std::string> listed;
    const Json summary = summaryOf(space);
    for (const Json &finding : summary["findings"]) {
      listed.insert(finding["function"].get<std::string>());
      CHECK(space.exists("out" / finding["input"].get<Path>()));
    }
    REQUIRE(std::ranges::includes(listed, reported));
    reported = listed;
    lines = std::max<int>(lines, summary["coverage"]["lines_fuzzed"]);
    space.expect(0,
                 "cd out/corpus/target; ls -A | sed 's/.*/&  &/' | sha1sum -c");
  }
  space.expect(1, campaign + "--runs 20000");
  const Json last = summaryOf(space);
  CHECK(last["findings"].size() >= std::max<std::size_t>(reported.size(), 1));
  CHECK(last["coverage"]["lines_fuzzed"] >= lines);
  CHECK(space.output("find out -name '.*'; ls scratch").empty());
  for (const Json &finding : last["findings"])
    space.expect(1, "invivo replay image.ivi out/" +
                        finding["input"].get<std::string>());
}

TEST_CASE("a full disk loses nothing of the campaign that is resumed") {
  const Workspace space("campaign");
  space.capture("-DPLANTED=1 many_bugs.c");
  const std::set<std::string> ids = idsOf(space.fuzz(1, "--runs 20000"));
  space.expect(0, "clang -shared -fPIC -o full_disk.so "
                  "\"$SOURCE\"/test/programs/capture/full_disk.c\n"
                  "find out -type f | xargs sha1sum >sums");
  CHECK_THAT(space
                 .expect(2, "LD_PRELOAD=$PWD/full_disk.so FULL_PATHS=/out/ " +
                                fuzzImage + "--runs 20000 --jobs 2")
                 .err,
             contains("the disk is full"));
  space.expect(0, "sha1sum -c sums");
  space.expect(1, fuzzImage + "--runs 10");
  CHECK(std::ranges::includes(idsOf(summaryOf(space)), ids));
}

TEST_CASE("a corpus that is mostly redundant is pruned, but for named files") {
  const Workspace space("campaign");
  space.capture("many_bugs.c");
  const Json first = space.fuzz(0, "--runs 20000");
  for (int i = 0; i < 300; ++i)
    space.write(fmt::format("padding/{}", i), fmt::format("padding {}", i));
  space.expect(0, "echo 'my own input' >out/corpus/target/mine\n"
                  "sha1sum padding/* | while read -r sum file; do\n"
                  "  echo \"mv $file out/corpus/target/$sum\"\n"
                  "done | sh; rm out/schedule.json\n" +
                      fuzzImage + "--runs 1000");
  const Json second = summaryOf(space);
  CHECK(second["points"][0]["corpus"] <
        first["points"][0]["corpus"].get<int>() + 10);
  CHECK(space.exists("out/corpus/target/mine"));
  space.expect(0, "rm out/schedule.json; " + fuzzImage + "--runs 100");
  CHECK(summaryOf(space)["coverage"]["lines_fuzzed"] >=
        first["coverage"]["lines_fuzzed"]);
}

TEST_CASE("a damaged or newer schedule is refused, with the remedy") {
  const Workspace space;
  space.capture("plain.c");
  for (const char *text : {"{\"version\": 2}", "{\"version\": 1, \"co"}) {
    space.write("out/schedule.json", text);
    CHECK_THAT(space.expect(2, fuzzImage + "--runs 10").err,
               contains("schedule.json") && contains("delete"));
    CHECK(space.read("out/schedule.json") == text);
  }
}

TEST_CASE("a terminal gets a live table, in colour unless NO_COLOR is set") {
  const Workspace space;
  space.capture("plain.c");
  const bool hasColour = GENERATE(true, false);
  const std::string screen = space.output(fmt::format(
      "TERM=xterm NO_COLOR={} script -qec '{}--runs 1000000' /dev/null",
      hasColour ? "" : "1", fuzzImage));
  const auto shows = [&](const char *pattern) {
    return std::regex_search(screen, std::regex(pattern));
  };
  CHECK(shows("point +runs/s +new lines +findings"));
  CHECK(shows(R"(target +\d+ +\d+ +0)"));
  CHECK(shows(R"(\d+ runs  \d+/s  \d+ new lines?  0 findings  \d+ s left)"));
  CHECK(shows("\033\\[\\d+m") == hasColour);
}

} // namespace invivo::test
