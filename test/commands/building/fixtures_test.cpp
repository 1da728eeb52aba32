// What every release has written still opens. The files are the demo's, as
// test/fixtures/record stored them.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

void copyFixture(const Workspace &space) {
  space.expect(0, fmt::format("cp -r \"$SOURCE\"/test/fixtures/{}/* .",
                              GENERATE("v1", "v2", "v3", "v4", "v5", "v6", "v7",
                                       "v8", "v9", "v10", "v11", "v12", "v13",
                                       "v14", "v15", "v16", "v17")));
}

Json storedFinding(const Workspace &space) {
  return Json::parse(space.read("out/summary.json"))["findings"][0];
}

void checkReplaysStoredFinding(const Workspace &space) {
  const Json replayed = Json::parse(
      space.expect(1, "invivo replay --json image.ivi out/findings/*/input")
          .out)["replays"][0]["finding"];
  for (const char *key : {"id", "kind", "point", "function", "file", "line"})
    CHECK(replayed[key] == storedFinding(space)[key]);
}

} // namespace

TEST_CASE("a stored image opens, and replays its stored finding") {
  const Workspace space;
  copyFixture(space);
  const Json snapshot = space.inspect()["snapshots"][0];
  CHECK(snapshot["arguments"][1]["value"] == R"("close 2;pay 0 1 75;")");
  CHECK(snapshot["stack"][0]["function"] == "main");
  space.expect(0, "invivo replay image.ivi");
  checkReplaysStoredFinding(space);
}

TEST_CASE("a stored image keeps its files, and its host goes on") {
  const Workspace space;
  space.expect(0, "cp \"$SOURCE\"/test/fixtures/v2/image.ivi .");
  CHECK(space.output("invivo replay image.ivi") ==
        "2 commands; savings 425, current 95\n");
  space.fuzz(0, "--runs 1 --constraint 'stream(0)'");
  CHECK(space.output("cat out/corpus/*/*") == "standard input\n");
}

TEST_CASE("a stored image keeps what discovery saw") {
  const Workspace space;
  space.expect(0, "cp \"$SOURCE\"/test/fixtures/v3/image.ivi .");
  CHECK_THAT(space.output("invivo points image.ivi"),
             contains("It is called from outside its library"));
}

TEST_CASE("a stored campaign resumes and loses nothing") {
  const Workspace space;
  copyFixture(space);
  Json finding = storedFinding(space);
  finding["proof"] = "call";
  space.expect(0, "sha1sum out/corpus/*/* out/findings/*/input >sums");
  space.expect(1, "invivo-jit-fuzz image.ivi --runs 1000 --seed 1 -o out");
  CHECK(storedFinding(space) == finding);
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("a stored campaign gives its reports") {
  const Workspace space;
  copyFixture(space);
  space.expect(1, "invivo report out");
  CHECK_THAT(space.read("out/report.html"),
             contains("SUMMARY: invivo: heap-use-after-free"));
  CHECK_THAT(space.read("out/findings.sarif"),
             contains("\"uri\": \"ledger.c\""));
}

TEST_CASE("a stored finding.json gives the report that was stored with it") {
  const Workspace space;
  space.expect(0, fmt::format("cp -r \"$SOURCE\"/test/fixtures/{}/out .",
                              GENERATE("v11", "v12")));
  const std::string report = space.output("cat out/findings/*/report.txt");
  space.expect(1, "rm out/findings/*/report.txt; invivo report out");
  CHECK(Json::parse(space.read("out/findings.sarif"))["runs"][0]["results"][0]
                                                     ["properties"]["report"] ==
        report);
}

TEST_CASE("a stored image keeps what its declarations and its build said") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v12/* .\n"
                  "rm -r out/findings/*/reproduce");
  space.expect(1, "invivo-jit-fuzz image.ivi --runs 1 -o out");
  // The calls are rebuilt, though their header is gone with its folder.
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("'ledger.h' file not found"));
}

TEST_CASE("a stored schedule goes on") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v4/* .");
  const Json before = Json::parse(space.read("out/summary.json"));
  space.expect(
      1,
      "invivo-jit-fuzz image.ivi --runs 1 -o out --constraint 'length != 1'");
  // The fixture has kept too few inputs to reach these again.
  CHECK(Json::parse(space.read("out/summary.json"))["coverage"] ==
        before["coverage"]);
  CHECK(Json::parse(space.read("out/schedule.json"))["turns"] == 2);
}

TEST_CASE("a stored finding that needs quick code replays") {
  const Workspace space("speed");
  space.capture("-O2 -DPLANTED=1 dead_read.c");
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v6/unoptimised .");
  space.expect(1, "invivo replay image.ivi unoptimised/input");
}

TEST_CASE("stored synthesized calls replay, and their campaign goes on") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v8/* .\n"
                  "sha1sum synthesized/{corpus/*/*,findings/*/input} >sums");
  const auto callsIn = [](const std::string &report) {
    const std::size_t start = report.find("Synthesized calls");
    return report.substr(start, report.find("\n\n", start) - start);
  };
  CHECK(
      callsIn(
          space
              .expect(1, "invivo replay image.ivi synthesized/findings/*/input")
              .out) ==
      callsIn(space.output("cat synthesized/findings/*/report.txt")));
  const auto findings = [&] {
    return Json::parse(space.read("synthesized/summary.json"))["findings"];
  };
  Json before = findings();
  before[0]["proof"] = "sequence";
  space.expect(1, "invivo-jit-fuzz image.ivi --runs 9 -o synthesized "
                  "--synthesize ledgerRun");
  CHECK(findings() == before);
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("a stored finding by a program's file and options goes on") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v13/program* .\n"
                  "sha1sum program/{corpus/*/*,findings/*/input} >sums");
  CHECK_THAT(
      space.expect(1, "invivo replay program.ivi program/findings/*/input").out,
      contains("./letters --wide-letters input"));
  space.expect(1, "invivo-jit-fuzz program.ivi --runs 9 -o program");
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("a stored finding in pieces replays on a new capture") {
  const Workspace space("held");
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v13/pieces .\n"
                  "invivo-cc -O1 -DPLANTED=1 lexer.c lexer_host.c -o host\n"
                  "invivo-capture -o image.ivi -- ./host");
  space.expect(1, "invivo replay image.ivi pieces/*/input");
}

TEST_CASE("stored findings of a library with no host keep their failures") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v14/library* .\n"
                  "sha1sum library/{corpus/*/*,findings/*/input} >sums");
  CHECK_THAT(
      space.expect(1, "invivo replay library.ivi library/findings/*/input").out,
      contains("fail_allocation(1);") && contains("minus_one") &&
          contains("(double)-"));
  space.expect(1, "invivo-jit-fuzz library.ivi --runs 9 -o library");
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("stored findings that AddressSanitizer does not have replay") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v15/silent* .\n"
                  "sha1sum silent/findings/*/input >sums");
  CHECK_THAT(
      space.expect(1, "invivo replay silent.ivi silent/findings/*/input").out,
      contains("Nothing has written byte 15") && contains("member 'counts'") &&
          contains("global-buffer-overflow"));
  space.expect(1, "invivo-jit-fuzz silent.ivi --runs 9 -o silent");
  CHECK(each(Json::parse(space.read("silent/summary.json"))["findings"],
             "kind") == Values{"global-buffer-overflow", "out-of-bounds-index",
                               "use-of-uninitialized-value"});
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("stored dialogues and orders of threads replay") {
  Workspace space;
  const auto [name, words] = GENERATE(table<std::string, std::string>(
      {{"server", "sends = \"USER guest\""}, {"threads", "ERROR: deadlock"}}));
  space.set("NAME", name);
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v16/$NAME* .\n"
                  "sha1sum $NAME-out/findings/*/input >sums");
  CHECK_THAT(
      space.expect(1, "invivo replay $NAME.ivi $NAME-out/findings/*/input").out,
      contains(words));
  space.expect(1, "invivo-jit-fuzz $NAME.ivi --runs 9 -o $NAME-out");
  space.expect(0, "sha1sum -c sums");
}

TEST_CASE("stored findings keep the evidence that settled them") {
  const auto [topic, folder, files, point] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"precedents", "precedent", "pad.c value.c calls.c", "padNew"},
           {"synthesis", "siblings", "handle.c owner.c sibling_index.c",
            "handleSize"}}));
  const Workspace space(topic);
  space.expect(0,
               fmt::format("cp -r \"$SOURCE\"/test/fixtures/v17/{} stored\n"
                           "invivo-cc -O1 -DPLANTED=1 {} -o host\n"
                           "invivo-capture -o image.ivi --point {} -- ./host",
                           folder, files, point));
  space.expect(1, "invivo replay image.ivi stored/*/input");
}

TEST_CASE("stored waypoints go on") {
  const Workspace space;
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/v7/* .");
  const Json before = Json::parse(space.read("out/summary.json"))["waypoints"];
  space.expect(1, "invivo-jit-fuzz image.ivi --runs 1 -o out --undefined "
                  "--constraint 'length != 1' --waypoints slow");
  CHECK(Json::parse(space.read("out/summary.json"))["waypoints"] == before);
}

TEST_CASE("domains that were built against earlier headers give their values") {
  const Workspace space("waypoints");
  space.expect(0, "cp \"$SOURCE\"/test/fixtures/v7/{declared.o,copies.so} .");
  space.capture("declared.o");
  const Json best = space.fuzz(
      0,
      "--runs 2 --waypoints distance,size,highest,bits,copies.so")["waypoints"];
  CHECK(best["distance"]["captured"] == 896);
  CHECK(best["size"]["captured"] == 5);
  CHECK(best["highest"]["captured"] == 'o');
  CHECK(best["bits"]["captured"] == ('h' | 'e' | 'l' | 'o'));
  CHECK(best["copies"]["captured"] == 1005);
}

TEST_CASE("a stored exchange and a merged folder go on") {
  const Workspace space;
  space.expect(
      0, "cp -r \"$SOURCE\"/test/fixtures/v9/{image.ivi,exchange,merged} .");
  space.fuzz(0, "--runs 1 --exchange exchange");
  CHECK(std::stoi(space.output("ls out/corpus/ledgerRun | wc -l")) > 3);
  CHECK(Json::parse(
            space.output("invivo merge -o merged out --image image.ivi --json"))
            ["executions"] == 121);
}

TEST_CASE("a program that was built against the first API runs") {
  const Workspace space;
  space.expect(0,
               "cp \"$SOURCE\"/test/fixtures/v9/{every_job,ledger,bank}.o .\n"
               "invivo-cc ledger.o bank.o -o bank\n"
               "clang++ every_job.o -L\"$BUILD\"/lib -linvivo\n"
               "LD_LIBRARY_PATH=$BUILD/lib ./a.out");
}

TEST_CASE("stored objects link, and are captured and fuzzed") {
  const Workspace space;
  copyFixture(space);
  space.expect(0, "invivo-cc ledger.o bank.o -o bank\n"
                  "invivo-capture -o image.ivi --point ledgerRun -- ./bank");
  checkReplaysStoredFinding(space);
}

} // namespace invivo::test
