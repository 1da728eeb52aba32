// With no point named, the whole public interface is fuzzed.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

Json runByDefault(const Workspace &space, int status,
                  const std::string &options) {
  space.expect(status, "rm -rf out; invivo run -o out --seed 1 " + options);
  return Json::parse(space.read("out/summary.json"));
}

/// Returns the correct twin's summary. The bug's `out` and `host` stay.
Json checkInterfaceTwins(const Workspace &space, const std::string &library,
                         const std::string &host, const std::string &options) {
  const std::string build =
      fmt::format("invivo-cc -O1 {} {} -o host", library, host);
  space.expect(0, build);
  Json correct = runByDefault(space, 0, options);
  space.expect(0, build + " -DPLANTED=1");
  CHECK(placesOf(runByDefault(space, 1, options)["findings"]) ==
        markedIn(space, library));
  return correct;
}

std::string reportOfFinding(const Workspace &space) {
  return space.output("cat out/findings/*/report.txt");
}

} // namespace

TEST_CASE(
    "a setter that the host never calls is tried, unless that is turned off") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "flags.c", "parses.c", "--runs 40000 -- ./host");
  CHECK_THAT(reportOfFinding(space), contains("boxSetFlags("));
  for (const std::string option : {"--no-synthesize", "--point boxParse"})
    CHECK(!runByDefault(space, 0, option + " --runs 300 -- ./host")
               .contains("drivers"));
  CHECK_THAT(
      space.expect(2, "invivo run --no-synthesize --synthesize auto -- ./host")
          .err,
      contains("leave one out"));
}

TEST_CASE("sequences start from the host's numbers, objects and order") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "locked.c", "unlocks.c",
                      "--runs 150000 -- ./host");
  CHECK_THAT(reportOfFinding(space), contains("keyNew(244963387240461)"));
}

TEST_CASE("a setter with variable arguments gets other values for its keys") {
  const Workspace space("interface");
  const Json correct = checkInterfaceTwins(space, "options.c", "sets.c",
                                           "--runs 150000 -- ./host");
  CHECK(correct["doubtful"].empty());
  CHECK(each(correct["drivers"]["dropped"], "function") == Values{"boxSetAll"});
  CHECK_THAT(reportOfFinding(space), contains(", 701, (double)-"));
  CHECK_THAT(space.expect(1, "out/findings/*/reproduce/run").err,
             contains("heap-buffer-overflow"));
}

TEST_CASE("a callback may fail, and a finding from a program's start can be "
          "checked") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "visits.c", "idle.c", "--runs 3000 -- ./host");
  CHECK_THAT(reportOfFinding(space), contains("minus_one"));
  space.expect(1, "out/findings/*/reproduce/run");
  space.expect(1, "invivo run -o out --runs 1 -- ./host");
  space.expect(
      0, "invivo-cc -O1 visits.c idle.c -o host; invivo check out --code host");
}

TEST_CASE("an allocation fails where the library checks it") {
  const Workspace space("interface");
  CHECK(checkInterfaceTwins(space, "short_of_memory.c", "idle.c",
                            "--runs 30000 -- ./host")["passed_over"]
            .contains("unchecked-allocation"));
  CHECK_THAT(reportOfFinding(space),
             contains("fail_allocation(1);") && contains("boxFree("));
  CHECK_THAT(space.expect(1, "out/findings/*/reproduce/run").err,
             contains("double-free"));
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
}

TEST_CASE("what the library writes is read again") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "signed.c", "idle.c", "--runs 5000 -- ./host");
}

TEST_CASE("a library needs no host") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "flags.c", "-shared -fPIC",
                      "--runs 40000 --library host");
  space.expect(1, "out/findings/*/reproduce/run");

  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -c visits.c parses.c\n"
                  "mkdir 'my, lib'; ar rcs 'my, lib/box.a' visits.o; ar rcs "
                  "main.a parses.o");
  CHECK(placesOf(runByDefault(
            space, 1, "--runs 3000 --library 'my, lib/box.a'")["findings"]) ==
        markedIn(space, "visits.c"));
  for (const auto &[options, words] :
       {std::pair{"--library box.h", "holds no bitcode"},
        {"--library none.so", "none.so"},
        {"--library main.a", "cannot link"},
        {"--library host -- true", "only one"},
        {"--library host --point boxParse", "--synthesize"},
        {"", "--library"}})
    CHECK_THAT(space.expect(2, std::string("invivo run ") + options).err,
               contains(words));
}

TEST_CASE(
    "the project's files that the library takes are seeds, and no others") {
  const Workspace space("interface");
  const bool hasHost = GENERATE(true, false);
  space.expect(
      0, "mkdir -p project/{data,.hidden}; mv *.[ch] project; cd project\n"
         "echo 'BOX first-format' >first.box\n"
         "echo 'BOX second-format outside' >../outside.box; ln -s "
         "../outside.box link.box\n"
         "ln -s .. up; echo 'BOX second-format hidden' >.hidden/a.box\n"
         "echo 'BOX second-format secret' >private.box; chmod 600 private.box\n"
         "echo 'BOX of no format' >notes.txt\n"
         "invivo-cc -O1 -DPLANTED=1 formats.c -o ../host " +
             std::string(hasHost ? "loads.c" : "-shared -fPIC"));
  const std::string options = hasHost
                                  ? "--runs 50000 -- ./host project/first.box"
                                  : "--runs 50000 --library host";
  runByDefault(space, 0, options);
  space.expect(1, "grep -rE 'outside|hidden|secret|no format' out/corpus");
  space.write("project/data/second.box", "BOX second-format text\n");
  const Json summary = runByDefault(space, 1, options);
  CHECK(placesOf(summary["findings"]) ==
        Places{"formats.c:11 heap-buffer-overflow"});
  CHECK_THAT(summary["notes"].dump(), contains("'data/second.box'"));
}

TEST_CASE("the report says what would open the code that is left") {
  const Workspace space("interface");
  space.expect(0, "invivo-cc -O1 guarded.c parses.c -o host");
  CHECK_THAT(
      space.output(
          "invivo run -o out --seed 1 --runs 2 --no-synthesize -- ./host"),
      contains("Not reached, the largest regions:") &&
          contains("it tests what 'boxSetFlags' sets, against 0x400"));
  CHECK(each(Json::parse(space.read("out/summary.json"))["blockers"],
             "function") == Values{"boxParse"});
  CHECK_THAT(space.read("out/report.html"),
             contains("the variable BOX_DEBUG") && contains("&lt;rare/&gt;") &&
                 contains("give --fail-allocations"));
}

TEST_CASE("a handle has to be of the kind that a function casts it to") {
  const Workspace space("interface");
  const Json correct =
      checkInterfaceTwins(space, "kinds.c", "idle.c", "--runs 60000 -- ./host");
  CHECK(each(correct["doubtful"], "rule").contains("object-pairing"));
  CHECK_THAT(reportOfFinding(space), contains("boxNewWriter()"));
}

TEST_CASE("with no host, what a public header includes is public") {
  const Workspace space("interface");
  checkInterfaceTwins(space, "umbrella.c", "-shared -fPIC",
                      "--runs 3000 --library host");
}

TEST_CASE("the C++ behind a C interface is left out") {
  const Workspace space("interface");
  space.expect(0, "invivo-c++ -O1 -shared -fPIC behind_c.cpp -o libbox.so\n"
                  "invivo-cc -O1 parses.c ./libbox.so -o host");
  const Json drivers =
      runByDefault(space, 0, "--runs 500 -- ./host")["drivers"];
  CHECK(each(drivers["kept"], "function") ==
        Values{"boxFree", "boxNew", "boxParse"});
  CHECK(each(drivers["dropped"], "function")
            .contains("digitAt(char const*, int)"));
}

TEST_CASE("an output's length may count larger units") {
  const Workspace space("interface");
  const std::string way =
      GENERATE("--no-synthesize",
               "--synthesize boxReadFrames --synthesize boxReadSamples");
  const Json correct = checkInterfaceTwins(space, "frames.c", "plays.c",
                                           way + " --runs 3000 -- ./host");
  CHECK(each(correct["doubtful"], "rule") == Values{"assumed-size"});
}

TEST_CASE(
    "calls that a correct library does not allow give no finding by default") {
  const Workspace space("interface");
  space.expect(0, "invivo-cc -O1 -shared -fPIC -fvisibility=hidden misuse.c -o "
                  "libpaint.so\n"
                  "invivo-cc -O1 paints.c ./libpaint.so -o host");
  const Json summary = runByDefault(space, 0, "--runs 30000 -- ./host");
  std::map<std::string, std::string> rules;
  for (const Json &crash : summary["doubtful"])
    rules[crash["point"]] = crash["rule"];
  CHECK(rules["partLevel"] == "inner-function");
  CHECK(rules["paintFill"] == "assumed-size");
}

} // namespace invivo::test
