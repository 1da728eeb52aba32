// What users and their scripts read.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <regex>

namespace invivo::test {
namespace {

void captureOverflow(const Workspace &space) {
  space.capture("-DPLANTED=1 heap_overflow_new.c");
}

bool matches(const std::string &text, const std::string &pattern) {
  return std::regex_search(text, std::regex(pattern));
}

} // namespace

TEST_CASE("the demo's bug is found, but only after the host's set-up") {
  const Workspace space;
  const std::string build =
      "invivo-cc -O2 ledger.c bank.c -o bank\n"
      "invivo-capture -o image.ivi --point ledgerRun -- ./bank";
  space.expect(0, "cp \"$SOURCE\"/tools/demo/* .\n" + build);
  const Json summary = space.fuzz(1, "--runs 500000");
  REQUIRE(summary["findings"].size() == 1);
  CHECK(summary["findings"][0]["kind"] == "heap-use-after-free");
  for (const char *change :
       {"sed -i '1i #define FIXED' ledger.c", "sed -i /ledgerAudit/d bank.c"}) {
    space.expect(
        0, fmt::format("cp \"$SOURCE\"/tools/demo/* .; {}\n{}", change, build));
    space.expect(0, "invivo replay image.ivi out/findings/*/input");
  }
}

TEST_CASE("the summary describes the campaign and the output folder") {
  const Workspace space("faults");
  captureOverflow(space);
  const Outcome outcome = space.expect(
      1, "invivo-jit-fuzz image.ivi --runs 3000 --seed 1 -o out --json");
  CHECK(outcome.out == space.read("out/summary.json"));
  const Json summary = Json::parse(outcome.out);
  CHECK(summary["version"] == 1);
  CHECK(summary["executions"] == 3000);
  CHECK(summary["seconds"] > 0);
  const Json &point = summary["points"][0];
  CHECK(point["function"] == "target");
  CHECK(point["executions"] == 3000);
  CHECK(point["constraints"] == Json{"len(data) == size"});
  CHECK(point["corpus"] ==
        std::stoi(space.output("ls out/corpus/target | wc -l")));
  const Json &finding = summary["findings"][0];
  CHECK(finding["point"] == "target");
  const std::string folder = "findings/" + finding["id"].get<std::string>();
  CHECK(finding["input"] == folder + "/input");
  CHECK(space.output("cd out/" + folder + "; find * -type f | sort") ==
        "arguments/data\nfinding.json\ninput\nnearest-arguments/"
        "data\nnearest-input\n"
        "plan.json\nreport.txt\nreproduce/calls.c\nreproduce/run\n");
  CHECK_THAT(outcome.err,
             contains(space.read("out/" + folder + "/report.txt")));
  space.expect(0, "cd out/corpus/target; for f in *; do echo \"$f  $f\"; done "
                  "| sha1sum -c");
}

TEST_CASE("lines are counted in the library alone") {
  const Workspace space;
  // Its own copy, so that the count does not depend on the shared header.
  space.write("library.c",
              "int target(const char *data, unsigned long size) {\n"
              "  if (size > 0 && data[0] == '!')\n"
              "    return 1;\n"
              "  return 0;\n"
              "}\n"
              "int unused(void) { return 2; }\n");
  space.capture(std::string(GENERATE("-O0", "-O2")) + " library.c");
  CHECK(space.fuzz(0)["coverage"] ==
        Json{{"lines_total", 5}, {"lines_captured", 3}, {"lines_fuzzed", 4}});
}

TEST_CASE("a report reads like AddressSanitizer's") {
  const Workspace space("faults");
  captureOverflow(space);
  space.fuzz(1);
  const std::string report = space.output("cat out/findings/*/report.txt");
  INFO(report);
  CHECK(matches(report,
                R"(^==invivo==ERROR: heap-buffer-overflow on address 0x\w+\n)"
                R"(WRITE of size 1 at 0x\w+\n)"
                R"( +#0 0x\w+ in target /\S+/heap_overflow_new.c:\d+:\d+\n)"
                R"( +#1 0x\w+ in main /\S+/host.c:\d+)"));
  CHECK(matches(
      report,
      R"(\nSUMMARY: invivo: heap-buffer-overflow \S+:\d+ in target\n$)"));
}

TEST_CASE("a report has the lines of calls from before the capture") {
  const Workspace space("faults");
  space.capture("-g -DPLANTED=1 use_after_free_before.c");
  space.fuzz(1);
  const std::string report = space.output("cat out/findings/*/report.txt");
  INFO(report);
  for (const auto &[verb, call] :
       {std::pair{"freed", "free("}, {"allocated", "calloc("}}) {
    const int line = std::stoi(space.output(
        fmt::format("grep -nF '{}' use_after_free_before.c", call)));
    CHECK(matches(
        report,
        fmt::format(R"({} before the capture, by:\n.* in setUp \S+\.c:{}:)",
                    verb, line)));
  }
}

TEST_CASE("the same seed gives the same result") {
  const Workspace space("arguments");
  space.expect(0, "invivo-cc -O2 hashed_word.c -o host\n"
                  "invivo-capture -o image.ivi --point parse -- ./host");
  const auto corpusFrom = [&](int seed) {
    space.expect(0, fmt::format("rm -rf out; invivo-jit-fuzz image.ivi --runs "
                                "20000 --seed {} -o out",
                                seed));
    return space.output("ls out/corpus/parse");
  };
  CHECK(corpusFrom(0) == corpusFrom(0));
  CHECK(corpusFrom(0) != corpusFrom(1));
}

TEST_CASE("a resumed campaign keeps a finding for as long as it holds") {
  const Workspace space("faults");
  captureOverflow(space);
  const Json first = space.fuzz(1)["findings"];
  const std::string resume =
      "invivo-jit-fuzz image.ivi --runs 20 --seed 2 -o out --json";
  captureOverflow(space);
  CHECK(Json::parse(space.expect(1, resume).out)["findings"] == first);
  space.capture("heap_overflow_new.c");
  CHECK(Json::parse(space.expect(0, resume).out)["findings"].empty());
  CHECK(space.exists("out" / first[0]["input"].get<Path>()));
}

TEST_CASE("a campaign that is told to stop saves its results") {
  const Workspace space;
  space.capture("plain.c");
  space.expect(0, "export TMPDIR=$PWD/scratch; mkdir scratch\n"
                  "invivo-jit-fuzz image.ivi -o out &\n"
                  "until [ -e out/summary.json ]; do sleep 0.1; done\n"
                  "kill -TERM $!; wait $!; rmdir scratch");
  CHECK(Json::parse(
            space.read("out/summary.json"))["coverage"]["lines_fuzzed"] > 0);
}

TEST_CASE("replay runs the captured call, plain files and corpus files") {
  const Workspace space("faults");
  captureOverflow(space);
  space.fuzz(1);
  CHECK(space.output("invivo replay image.ivi --until return") ==
        "The captured call of target: no finding; the call returned\n");
  space.expect(0, "invivo replay image.ivi out/corpus/target/*");
  space.write("good", "fine");
  space.write("bad", "!");
  const Json replays =
      Json::parse(space.expect(1, "invivo replay --json image.ivi good bad")
                      .out)["replays"];
  CHECK(replays[0]["ending"] == "the call returned");
  CHECK(replays[1]["finding"]["kind"] == "heap-buffer-overflow");
}

TEST_CASE("inspect shows calls, arguments, stacks and unchecked code") {
  const Workspace space;
  space.capture("plain.c");
  const std::string text = space.output("invivo inspect image.ivi");
  for (const char *part :
       {"Command: ./host", R"(const char *data = "hello"  (fuzzed))",
        "size_t size = 5  (fuzzed)", "len(data) == size", "host.c:", "libc.so"})
    CHECK_THAT(text, contains(part));
  const Json snapshot = space.inspect()["snapshots"][0];
  CHECK(snapshot["stack"][0]["function"] == "main");
  CHECK(snapshot["working_folder"] == space.path("").parent_path().string());
  CHECK(snapshot["descriptors"].size() >= 3);
}

TEST_CASE("users' text reaches the terminal as text") {
  const Workspace space("faults");
  space.expect(0, "cp heap_overflow_new.c $'red\\e[31m.c'");
  space.capture("-DPLANTED=1 red*.c");
  const Outcome outcome =
      space.run("invivo inspect image.ivi; invivo inspect --json image.ivi\n"
                "invivo-jit-fuzz image.ivi --runs 3000 --seed 1 -o \"it's; "
                "here\" | tee said || true\n"
                "eval \"$(grep 'invivo replay' said)\"");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("SUMMARY: invivo: heap-buffer-overflow"));
  CHECK_THAT(outcome.out + outcome.err, !contains("\033"));
}

TEST_CASE("every command has help with an example, and a version") {
  const Workspace space;
  const std::string command =
      GENERATE("invivo-cc", "invivo-c++", "invivo-capture", "invivo-jit-fuzz",
               "invivo", "invivo replay", "invivo inspect", "invivo report",
               "\"$SOURCE\"/tools/dev");
  CHECK_THAT(space.output(command + " --help"), contains("Example:\n  "));
  CHECK(matches(space.output(command + " --version"),
                R"(invivo\S* \d+\.\d+\.\d+\n)"));
}

} // namespace invivo::test
