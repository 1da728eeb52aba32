// What was not fuzzed, or was cut short, is said.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("data that enters without being mutated is named") {
  const Workspace space("omissions");
  space.expect(0, "invivo-c++ -O1 readers.cpp readers_host.cpp -o host");
  const std::string said =
      space.output("invivo run -o out --runs 500 -- ./host words");
  const Json omitted =
      Json::parse(space.read("out/summary.json"))["not_fuzzed"];
  CHECK(each(omitted, "function") ==
        Values{"countKeys", "pullAll", "takeInput"});
  CHECK(omitted[0]["function"] == "countKeys");
  CHECK(omitted[0]["lines"] == 1);
  CHECK_THAT(omitted[0]["reason"], contains("the C++ stream 'in'"));
  CHECK_THAT(omitted[2]["remedy"], contains("stream(0)"));
  CHECK_THAT(said, contains("%)\nNot fuzzed:\n  countKeys (1 unreached line)"));
  space.expect(0, "invivo report out; invivo merge -o all out");
  CHECK_THAT(space.read("out/report.html"),
             contains(R"(<code>countKeys</code><td class="n">1<td>its data)"));
  CHECK(Json::parse(space.read("all/summary.json"))["not_fuzzed"] == omitted);

  CHECK_THAT(
      space.expect(2, "invivo run -o none --runs 500 --no-synthesize -- ./host")
          .err,
      contains("'countKeys' was not fuzzed: its data comes through"));
  CHECK(Json::parse(space.read("none/summary.json"))["not_fuzzed"].size() == 3);
}

TEST_CASE(
    "a named point with no executions fails, and one with a few is listed") {
  const Workspace space("omissions");
  space.expect(0, "invivo-c++ -O1 readers.cpp readers_host.cpp -o host");
  CHECK_THAT(space
                 .expect(2, "invivo run --runs 500 --point parseName --point "
                            "countKeys -- ./host words")
                 .err,
             contains("'countKeys' got no executions"));
  CHECK_THAT(space
                 .expect(2, "invivo run --runs 500 --point parseName --point "
                            "absent -- ./host words")
                 .err,
             contains("holds no point 'absent'"));
  CHECK_THAT(
      space.output("invivo run --runs 5 --point parseName -- ./host words"),
      contains("it got only 5 executions"));
  CHECK(space.runOn(0, "--point parseName -- ./host words")["not_fuzzed"]
            .empty());
}

TEST_CASE("standard input is only named if the host has read it") {
  const Workspace space("omissions");
  space.expect(0, "invivo-cc -O0 falls_back.c falls_back_host.c -o host");
  const auto reasons = [&](const std::string &arguments) {
    return space.runOn(0, "-- ./host " + arguments)["not_fuzzed"].dump();
  };
  CHECK_THAT(reasons("words -"), contains("it reads standard input by itself"));
  CHECK_THAT(reasons("words"), !contains("standard input"));
}

TEST_CASE(
    "a function beyond discovery's limit is not put down to the image's size") {
  const Workspace space;
  space.expect(0, R"(echo 'int main(void) {' >main.c
      for i in $(seq 34); do
        echo "int note$i(const char *s) { int n = 0; while (*s) n += *s++ == 'x'; return n; }" >>notes.c
        echo "int note$i(const char *); note$i(\"some words\");" >>main.c
      done
      echo '}' >>main.c; invivo-cc main.c notes.c -o host)");
  const Outcome outcome =
      space.expect(0, "invivo run --json --runs 100 -- ./host");
  CHECK_THAT(
      outcome.err,
      contains("discovery stops at 32 points that have no data from outside"));
  CHECK(each(Json::parse(outcome.out)["not_fuzzed"], "reason")
            .count("discovery had reached its limit on points") == 2);
}

TEST_CASE("what gets its data from a fuzzed point is not listed") {
  const Workspace space("omissions");
  space.expect(0, "invivo-cc -O0 opened.c opened_host.c -o host");
  space.write("input", "some words");
  space.write("seeds/mark", "!");
  const Json summary = space.runOn(0, "-- ./host input");
  CHECK(each(summary["points"], "function") ==
        Values{"main of host", "openDocument"});
  CHECK(each(summary["not_fuzzed"], "function").empty());
}

TEST_CASE("lines that ran before the first snapshot count as reached") {
  const Workspace space("scope");
  space.expect(0,
               "invivo-cc -O1 src/words.c checker/checker.c suite.c -o host");
  const std::string early = fmt::format(
      "DA:{},1", std::stoi(space.output("grep -n early src/words.c")));
  for (const std::string options : {"", "--point parseWords"}) {
    const Json lines = space.runOn(0, options + " -- ./host")["coverage"];
    CHECK_THAT(space.read("out/lcov.info"), contains(early));
    CHECK(lines["lines_captured"] == lines["lines_total"]);
  }
}

TEST_CASE("inputs that --max-len cuts, and an idle acceptance, get a note") {
  const Workspace space;
  space.capture("plain.c");
  space.write("long/input", std::string(100, 'a'));
  space.write("known.toml", "[[accept]]\nid = '0123abcd'\nreason = 'old'\n");
  for (const auto &[options, words] :
       {std::pair{"--max-len 3", "--max-len 3 cuts the captured inputs"},
        {"--max-len 50 --corpus long",
         "cuts inputs in 'long', of up to 100 bytes"},
        {"--config known.toml", "'0123abcd' matches no finding"}})
    CHECK_THAT(
        space.fuzz(0, fmt::format("--runs 200 {}", options))["notes"].dump(),
        contains(words));
  CHECK(
      space.fuzz(0, "--runs 200 --max-len 100 --corpus long")["notes"].empty());
}

TEST_CASE("only a file that Linux would have found counts as refused") {
  const Workspace space("omissions");
  space.write("folder/extra", "never read");
  space.expect(0, "invivo-cc -O1 looks_around.c host.c -o host");
  const Json summary = space.runOn(0, "--point target -- ./host");
  INFO(summary.dump(2));
  CHECK(summary["refused_system_calls"].size() == 1);
  REQUIRE(summary["refusals"].size() == 1);
  const Json &refusal = summary["refusals"][0];
  CHECK(refusal["call"] == "openat");
  CHECK(refusal["path"] == "folder/extra");
  CHECK(refusal["point"] == "target");
  CHECK_THAT(
      space.output(
          "invivo-jit-fuzz out/image.ivi -o out --runs 200 --corpus seeds"),
      contains("'openat' on 'folder/extra' was not carried out") &&
          contains("of target; capture a run that reads it"));
}

TEST_CASE("a finding that needs a failed allocation says so in every format") {
  const Workspace space("checks");
  space.capture("-DPLANTED=1 allocations.c");
  const std::string words = "after a failed allocation";
  CHECK_THAT(space
                 .expect(1, "invivo-jit-fuzz image.ivi -o out --runs 300 "
                            "--seed 1 --fail-allocations")
                 .out,
             contains(words));
  space.expect(1, "invivo report out");
  CHECK(Json::parse(space.read(
            "out/summary.json"))["findings"][0]["failing_allocation"] > 0);
  CHECK_THAT(space.read("out/findings.sarif"), contains(words));
  CHECK_THAT(space.read("out/report.html"), contains(words));
  CHECK_THAT(space.expect(1, "invivo check out image.ivi").out,
             contains(words));
}

TEST_CASE("every file that a recursive parser reads is a seed") {
  const Workspace space("omissions");
  std::string groups;
  for (int i = 0; i < 300; ++i)
    groups += "{a{b}}";
  for (int i = 0; i < 45; ++i)
    space.write(fmt::format("samples/{}", i),
                fmt::format("sample {}{}", i, groups));
  space.expect(0, "invivo-cc -O1 nested.c -o host");
  for (const std::string host :
       {"./host samples/*", "sh -c 'for f in samples/*; do ./host $f; done'"})
    CHECK(space.output(
              "rm -rf out; invivo run -o out --runs 1 -- " + host +
              " >/dev/null\ngrep -l ^sample out/corpus/[!m]*/* | wc -l") ==
          "45\n");
}

} // namespace invivo::test
