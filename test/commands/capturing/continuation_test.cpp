// Executions that go on past the point's return: how far, and what counts.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// Each file's PLANTED is set apart, as a host and its library have bugs of
/// their own.
void capture(const Workspace &space, const std::string &host,
             const std::string &library = "decoder.c") {
  const char *linker = host.ends_with(".cpp") ? "invivo-c++" : "invivo-cc";
  space.expect(0, fmt::format("invivo-cc -g -O1 -c {} -o host.o\n"
                              "invivo-cc -g -O1 -c {} -o library.o\n"
                              "{} host.o library.o -o host\n"
                              "invivo-capture -o image.ivi --point target -- "
                              "./host || [ $? != 125 ]\n"
                              "rm host",
                              host, library, linker));
  space.write("seeds/trigger", "!");
  space.write("seeds/other", "?");
}

Json fuzz(const Workspace &space, int status, const std::string &options = "") {
  return space.fuzz(status, "--runs 300 --corpus seeds " + options);
}

Json onlyOf(const Json &list) {
  INFO(list.dump(2));
  REQUIRE(list.size() == 1);
  return list[0];
}

int lineOf(const Workspace &space, const std::string &words,
           const std::string &file) {
  return std::stoi(space.output(fmt::format("grep -n '{}' {}", words, file)));
}

void checkClean(const Json &summary) {
  CHECK(summary["executions"] == 300);
  CHECK(summary["doubtful"].empty());
}

const std::string buggyDecoder = "-DPLANTED=1 decoder.c";

} // namespace

TEST_CASE("a bug after the return is found by going on, and only so") {
  const Workspace space("continuation");
  capture(space, "decodes.c", buggyDecoder);
  const Json atReturn = fuzz(space, 0, "--until return");
  CHECK(atReturn["points"][0]["until"] == "return");
  const Json summary = fuzz(space, 1, GENERATE("", "--until exit"));
  CHECK(summary["points"][0]["until"] == "exit");
  CHECK(summary["coverage"]["lines_captured"] ==
        atReturn["coverage"]["lines_captured"]);
  CHECK(onlyOf(summary["findings"])["line"] ==
        lineOf(space, "over-read", "decoder.c"));

  const std::string replay = "invivo replay image.ivi out/findings/*/input";
  const std::string report = space.expect(1, replay).out;
  CHECK(report == space.output("cat out/findings/*/report.txt"));
  CHECK_THAT(report,
             contains(fmt::format("decodes.c:{}",
                                  lineOf(space, "decode()", "decodes.c"))));
  space.expect(0, replay + " --until return");
  space.expect(1, "invivo replay image.ivi seeds/trigger");

  capture(space, "decodes.c");
  CHECK_THAT(space.output(replay), contains("the host exited with status 39"));
  checkClean(fuzz(space, 0));
}

TEST_CASE("auto says how far it goes, and why") {
  const Workspace space("continuation");
  const auto fuzzAloud = [&] {
    return space.expect(0, "invivo-jit-fuzz image.ivi --runs 10 -o out").err;
  };
  capture(space, "host.c");
  CHECK_THAT(fuzzAloud(), contains("'target' end at its return: going on "
                                   "reaches no more of the library"));
  capture(space, "decodes.c");
  CHECK_THAT(fuzzAloud(), contains("going on to the host's end reaches"));
  capture(space, "long_run.c");
  CHECK_THAT(fuzzAloud(), contains("'target' go on past its return"));
  CHECK(Json::parse(space.read("out/summary.json"))["points"][0]["max_steps"] <
        10000);
}

TEST_CASE("a slow host leaves part of the work to the call alone") {
  const Workspace space("continuation");
  capture(space, "slow.c");
  // Only an execution that goes on makes the host's refused call.
  const auto goneOn = [&](const std::string &options) -> int {
    return fuzz(space, 0, options)["refused_system_calls"]["socket"];
  };
  CHECK(std::abs(goneOn("") - 150) < 10);
  CHECK(goneOn("--time 1000") < 30);
  CHECK(goneOn("--until exit") == 300);
  capture(space, "slow.c", buggyDecoder);
  space.fuzz(1, "--runs 3000");
}

TEST_CASE("a host that never ends is bounded by steps") {
  const Workspace space("continuation");
  capture(space, "endless.c", buggyDecoder);
  // Counting the host's own lines takes all of that time.
  fuzz(space, 1, "--timeout 1");
  fuzz(space, 1, "--timeout 1 --until exit --max-steps 200");
  // The system call takes the first hundred.
  checkClean(fuzz(space, 0, "--timeout 1 --until exit --max-steps 100"));
  CHECK_THAT(space.expect(0, "invivo replay image.ivi --max-steps 5000").err,
             contains("the host went on for its 5000 steps"));
  CHECK_THAT(
      space
          .expect(
              2,
              "invivo-jit-fuzz image.ivi --until exit --timeout 0.2 --runs 9")
          .err,
      contains("still running at the time limit") && contains("--max-steps"));
}

TEST_CASE("a hang after the return is a timeout only in the library") {
  const Workspace space("continuation");
  const std::string replay =
      "invivo replay image.ivi seeds/trigger --until exit --timeout 0.2";
  capture(space, "decodes.c", "-DPLANTED=1 hangs.c");
  CHECK_THAT(space.expect(1, replay).out,
             contains("timeout") && contains("hangs.c"));
  capture(space, "decodes.c", "hangs.c");
  space.expect(0, replay);
  capture(space, "hanging_host.c");
  CHECK(space
            .fuzz(0, "--runs 3 --corpus seeds --until exit --max-steps "
                     "1000000000000 --timeout 0.1")["passed_over"]
            .contains("host-timeout"));
}

TEST_CASE("a host that only allocates takes steps too") {
  const Workspace space("continuation");
  capture(space, "allocates.c");
  checkClean(fuzz(space, 0, "--memory 100"));
  CHECK(
      onlyOf(fuzz(space, 0, "--memory 100 --until exit")["doubtful"])["kind"] ==
      "out-of-memory");
}

TEST_CASE("a fuzzed buffer dies with the host's own") {
  const Workspace space("continuation");
  const std::string host = GENERATE("frees.c", "unmaps.c");
  capture(space, "-DPLANTED=1 " + host);
  const Json finding = onlyOf(fuzz(space, 1)["findings"]);
  CHECK(finding["kind"] == "heap-use-after-free");
  CHECK(finding["line"] == lineOf(space, "first read", "decoder.c"));
  capture(space, host);
  checkClean(fuzz(space, 0));
}

TEST_CASE("the library may free a fuzzed buffer where it could the host's") {
  const Workspace space("continuation");
  capture(space, "gives_away.c", "takes_over.c");
  checkClean(fuzz(space, 0, "--until exit"));
  capture(space, "-DPLANTED=1 gives_away.c", "takes_over.c");
  CHECK(onlyOf(fuzz(space, 1, "--until exit")["findings"])["kind"] ==
        "double-free");
  capture(space, "host.c", "takes_over.c");
  CHECK(onlyOf(fuzz(space, 1)["findings"])["kind"] == "bad-free");
}

TEST_CASE("a memory error in a live frame of the host is found at its line") {
  const Workspace space("continuation");
  capture(space, "-DPLANTED=1 frees_twice.c");
  const Json finding = onlyOf(fuzz(space, 1)["findings"]);
  CHECK(finding["kind"] == "double-free");
  CHECK(finding["function"] == "main");
  CHECK(finding["line"] == lineOf(space, "here", "frees_twice.c"));
  capture(space, "frees_twice.c");
  checkClean(fuzz(space, 0));
}

TEST_CASE("a test that fails on changed input is a normal end") {
  const Workspace space("continuation");
  capture(space, "asserts.c");
  checkClean(fuzz(space, 0, "--until exit"));
  for (const std::string seed : {"trigger", "other"})
    CHECK(Json::parse(space.output(
              "invivo replay --json --until exit image.ivi seeds/" +
              seed))["host_status"] == 134);
}

TEST_CASE("a null result that the host does not check is doubtful") {
  const Workspace space("continuation");
  capture(space, "follows_null.c");
  CHECK(onlyOf(fuzz(space, 0)["doubtful"])["rule"] == "unchecked-result");
  capture(space, "passes_null.c", buggyDecoder);
  const Json summary = fuzz(space, 1);
  CHECK_THAT(onlyOf(summary["doubtful"])["reason"].get<std::string>(),
             contains("a null pointer on to 'isLetter'"));
  // Its argument was null in the real run too.
  CHECK(onlyOf(summary["findings"])["function"] == "lookUp");
}

TEST_CASE("a crash from mixing the host's buffer with the fuzzed is doubtful") {
  const Workspace space("continuation");
  capture(space, "mixes.c");
  CHECK(onlyOf(fuzz(space, 0)["doubtful"])["rule"] == "stale-buffer");
}

TEST_CASE("a crash from moving on by the fuzzed length is doubtful") {
  const Workspace space("continuation");
  capture(space, "moves_on.c", "consumes.c");
  space.write("seeds/long", std::string(300, '.'));
  CHECK(each(fuzz(space, 0, "--until exit")["doubtful"], "rule") ==
        Values{"stale-buffer"});
  capture(space, "moves_on.c", "-DPLANTED=1 consumes.c");
  CHECK(fuzz(space, 1, "--until exit")["findings"].size() == 1);
  // This host's next record lies there in any case.
  capture(space, "has_rows.c", "-DPLANTED=1 -DLONGEST=100 consumes.c");
  CHECK(fuzz(space, 1, "--until exit")["findings"].size() == 1);
}

TEST_CASE("a crash from the host's length on the fuzzed buffer is doubtful") {
  const Workspace space("continuation");
  capture(space, "keeps_length.c");
  CHECK(onlyOf(fuzz(space, 0)["doubtful"])["rule"] == "stale-buffer");
  // With the captured size too, it is real.
  capture(space, "-DPLANTED=1 keeps_length.c");
  CHECK(onlyOf(fuzz(space, 1)["findings"])["function"] == "copyOut");
}

TEST_CASE("auto stops before a host that subtracts its own pointer") {
  const Workspace space("continuation");
  capture(space, "subtracts.c");
  checkClean(fuzz(space, 0));
  CHECK(fuzz(space, 0, "--until exit")["doubtful"].size() == 1);
}

TEST_CASE("a fault that the program arranges for its handler is doubtful") {
  const Workspace space("continuation");
  capture(space, "host.c", "write_barrier.c");
  CHECK(onlyOf(fuzz(space, 0)["doubtful"])["rule"] == "handled-fault");
}

TEST_CASE("an exception is a finding only if nothing catches it") {
  const Workspace space("continuation");
  const std::string until = GENERATE("--until return", "--until exit");
  capture(space, "catches.cpp", "-DPLANTED=1 throws_two.cpp");
  const Json finding = onlyOf(fuzz(space, 1, until)["findings"]);
  CHECK(finding["kind"] == "uncaught-exception");
  CHECK(finding["line"] == lineOf(space, "here", "throws_two.cpp"));
  CHECK_THAT(space.output("invivo replay image.ivi seeds/other " + until),
             contains(until.ends_with("exit") ? "exited with status 9"
                                              : "out to the host"));
  capture(space, "catches.cpp", "throws_two.cpp");
  checkClean(fuzz(space, 0, until));
}

TEST_CASE("an error of the real run is a finding") {
  const Workspace space("continuation");
  capture(space, "-DPLANTED=1 faulty_run.c");
  const Json whole = fuzz(space, 1, "--until exit");
  CHECK(onlyOf(whole["findings"])["function"] == "copyOut");
  CHECK(whole["executions"] == 0);
  CHECK_THAT(onlyOf(whole["notes"]).get<std::string>(),
             contains("the captured run itself has this heap-buffer-overflow"));
  // Left to itself, it fuzzes what comes before.
  const Json automatic = fuzz(space, 1);
  CHECK(automatic["findings"] == whole["findings"]);
  CHECK(automatic["points"][0]["until"] == "exit");
  checkClean(automatic);
  space.expect(1, "invivo replay image.ivi");
  capture(space, "faulty_run.c");
  checkClean(fuzz(space, 0, "--until exit"));
}

TEST_CASE("a call that does not replay as it ran is skipped with the reason") {
  const Workspace space("continuation");
  const auto [program, reason] = GENERATE(table<std::string, std::string>(
      {{"unsteady.c", "does not run the same twice (it writes other bytes)"},
       {"needs_network.c", "the system call 'socket' was not carried out"}}));
  capture(space, "host.c", "-DPLANTED=1 " + program);
  CHECK_THAT(space.expect(2, "invivo-jit-fuzz image.ivi --runs 300").err,
             contains(reason));
  capture(space, "host.c", program);
  checkClean(fuzz(space, 0));
}

TEST_CASE("a call or its host may wait for an old thread, but not in vain") {
  const Workspace space("continuation");
  const auto build = [&](const std::string &flags) {
    space.expect(0, "invivo-cc joins.c -o host " + flags +
                        "\ninvivo-capture -o image.ivi --point target -- "
                        "timeout 2 ./host || [ $? = 124 ]");
  };
  for (const char *flags : {"", "-DPLANTED=1"}) {
    build(flags);
    CHECK(space.fuzz(0, "--until exit --runs 50")["unfinished_executions"] ==
          0);
  }
  build("-DPLANTED=1 '-DANSWER=pause()'");
  CHECK_THAT(space.expect(2, "invivo-jit-fuzz image.ivi --runs 50").err,
             contains("cannot be fuzzed, as the call waits for another thread "
                      "in vain"));
}

TEST_CASE("an old thread runs while the call polls for it") {
  const Workspace space("continuation");
  capture(space, "host.c",
          GENERATE("polls_thread.c", "-DPAUSE= polls_thread.c"));
  CHECK_THAT(space.output("invivo replay image.ivi seeds/trigger"),
             contains("no finding; the call returned"));
}

TEST_CASE("an allocation over the limit can fail instead") {
  const Workspace space("continuation");
  const std::string options = "--memory 100 --out-of-memory null";
  capture(space, "catches.cpp", "survives_null.cpp");
  CHECK(onlyOf(fuzz(space, 1, "--memory 100")["findings"])["kind"] ==
        "out-of-memory");
  checkClean(fuzz(space, 0, options));
  capture(space, "catches.cpp", "-DPLANTED=1 survives_null.cpp");
  CHECK(onlyOf(fuzz(space, 1, options)["findings"])["kind"] == "segv");
  CHECK_THAT(
      space.expect(1, "invivo replay image.ivi out/findings/*/input").out,
      contains("ERROR: segv"));
}

} // namespace invivo::test
