// A program is run from main, on other files and with other options.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

Json runProgram(const Workspace &space, int status,
                const std::string &arguments) {
  space.expect(status, "rm -rf out; invivo run -o out --seed 1 " + arguments);
  return Json::parse(space.read("out/summary.json"));
}

/// Returns the one finding of the build with the bug, whose folder it leaves.
Json checkProgramTwins(const Workspace &space, const std::string &files,
                       const std::string &arguments) {
  const std::string build = "invivo-cc -O1 -o host " + files;
  space.expect(0, build);
  const Json clean = runProgram(space, 0, arguments);
  CHECK(clean["doubtful"].empty());
  CHECK(clean["not_fuzzed"].empty());
  space.expect(0, build + " -DPLANTED=1");
  const Json findings = runProgram(space, 1, arguments)["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["proof"] == "input");
  CHECK_THAT(
      space.expect(1, "out/findings/*/reproduce/run").err,
      contains("AddressSanitizer: " + findings[0]["kind"].get<std::string>()));
  return findings[0];
}

} // namespace

TEST_CASE("a program with no library is fuzzed by what it reads") {
  const Workspace space("whole");
  space.write("sample", "(a (b c) d)\n");
  const std::string host = GENERATE("./host <sample", "cat sample | ./host");
  const Json finding = checkProgramTwins(
      space, "brackets.c", "--runs 20000 -- sh -c '" + host + "'");
  CHECK(finding["point"] == "main of host");
  CHECK(finding["function"] == "main");
  CHECK(Json::parse(
            space.read("out/summary.json"))["coverage"]["lines_fuzzed"] > 5);

  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
  space.expect(1, "invivo check out");
  CHECK_THAT(space.output("invivo-cc -O1 -o host brackets.c; invivo check out"),
             contains("fixed"));
}

TEST_CASE("options are found, and changed together with the file") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  const auto [way, words] =
      GENERATE(std::pair("", "./host --wide-letters sample"),
               std::pair("-DBY_HAND", "./host -style broad sample"));
  checkProgramTwins(space, std::string("letters.c options.c ") + way,
                    "--runs 40000 -- ./host sample");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"), contains(words));
}

TEST_CASE("several files stay consistent, and settings are left alone") {
  const Workspace space("whole");
  for (const char *name : {"first", "second", "settings"})
    space.write(name, "some text");
  checkProgramTwins(space, "letters.c two_files.c",
                    "--runs 60000 -- ./host first second");
  CHECK(space.output("jq -r '.arguments[].path // empty' "
                     "out/findings/*/plan.json | xargs -n1 basename | sort") ==
        "first\nsecond\n");
}

TEST_CASE("files of one name are told apart in a replay") {
  const Workspace space("whole");
  for (const char *name : {"old/text", "new/text", "settings"})
    space.write(name, "some text");
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -o host letters.c two_files.c");
  runProgram(space, 1, "--runs 60000 -- ./host old/text new/text");
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
}

TEST_CASE("executions start at the first read, with all that came before") {
  const Workspace space("whole");
  space.write("sample", "!!! text\n");

  CHECK(checkProgramTwins(space, "slow_start.c",
                          "--runs 6000 -- ./host sample")["kind"] ==
        "stack-buffer-overflow");
}

TEST_CASE(
    "a hang that options ask for is doubted, and one of the data is not") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  const std::string build = "invivo-cc -O1 -o host repeats.c";
  using namespace std::string_literals;
  space.write("seeds/option", "text\xff<next>\xfe--forever\0@1\0"s);
  space.write("seeds/data", "!");
  const std::string arguments =
      "--runs 30 --corpus seeds --timeout 0.2 -- ./host sample";
  space.expect(0, build);
  CHECK(each(runProgram(space, 0, arguments)["doubtful"], "rule") ==
        Values{"option-value"});
  CHECK(space.read("sample") == "some text\n");
  space.expect(0, build + " -DPLANTED=1");
  CHECK(each(runProgram(space, 1, arguments)["findings"], "kind") ==
        Values{"timeout"});
}

TEST_CASE("inputs flow between a program and the calls that get its data") {
  const Workspace space("whole");
  space.write("sample", "some text of some length\n");
  space.expect(0, "invivo-cc -O1 -o host fields.c fields_host.c\n"
                  "invivo-capture -o image.ivi -- ./host sample");
  const auto [from, to] =
      GENERATE(std::pair("parseFields", "main_of_host-*[0-9a-f]"),
               std::pair("main_of_host-*[0-9a-f]", "parseFields"));
  space.fuzz(0, "--runs 2");
  space.expect(
      0, fmt::format("printf 'FLD and more' >$(echo out/corpus/{})/mine\n"
                     "invivo-jit-fuzz image.ivi -o out --seed 1 --runs 20\n"
                     "grep -lx 'FLD and more' out/corpus/{}/*",
                     from, to));
}

TEST_CASE("a late run with a new option is fuzzed too") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  space.write("suite", "for i in $(seq 12); do ./host -n $i sample; "
                       "done\n./host -u furlongr -n 2 sample\n");
  const std::string options = "--runs 30000 -- sh suite";
  space.expect(0, "invivo-cc -O1 -o host divides.c");
  runProgram(space, 0, options);
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -o host divides.c");
  CHECK(each(runProgram(space, 1, options)["findings"], "kind") ==
        Values{"fpe"});
}

TEST_CASE("an option may lift a limit on memory") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  const std::string options = "--runs 8000 -- ./host sample";
  space.expect(0, "invivo-cc -O1 -o host limited.c");
  CHECK(each(runProgram(space, 0, options)["doubtful"], "rule") ==
        Values{"option-value"});
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -o host limited.c");
  CHECK(each(runProgram(space, 1, options)["findings"], "kind") ==
        Values{"out-of-memory"});
}

TEST_CASE("a program's inputs can be chosen or left out as main") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  space.expect(0, "invivo-cc -O1 -o host fields.c fields_host.c");
  const auto pointsWith = [&](const std::string &options) {
    return each(
        runProgram(space, 0,
                   "--runs 300 " + options + " -- ./host sample")["points"],
        "function");
  };
  CHECK(pointsWith("") == Values{"main of host", "parseFields", "auto"});
  CHECK(pointsWith("--point main") == Values{"main of host"});
  CHECK(pointsWith("--point parseFields") == Values{"parseFields"});
  CHECK(pointsWith("--exclude main") == Values{"parseFields", "auto"});
}

TEST_CASE("a null that the host passes to an inlined function is its own") {
  const Workspace space("whole");
  space.write("sample", "3");
  space.expect(0, "invivo-c++ -O2 -o host chain_host.cpp chain.cpp");
  space.write("seeds/short", "1");
  CHECK(
      each(runProgram(space, 0,
                      "--runs 50 --corpus seeds -- ./host sample")["doubtful"],
           "rule")
          .contains("unchecked-result"));
}

TEST_CASE("a library's constructor is not taken for the host") {
  const Workspace space("whole");
  space.write("sample", "3");
  space.expect(0, "invivo-c++ -O0 -shared -fPIC chain.cpp -o libchain.so\n"
                  "invivo-c++ -O0 chain_host.cpp ./libchain.so -o host\n"
                  "invivo-capture -o image.ivi -- ./host sample");
  CHECK_THAT(space.output("invivo points image.ivi"), !contains("setName"));
}

TEST_CASE("a secret on the command line is in no input") {
  const Workspace space("whole");
  space.write("sample", "some text\n");
  space.expect(
      0, "invivo-cc -O1 -o host repeats.c\nexport TOKEN=s3cr3t-0f-the-user\n"
         "invivo run -o out --seed 1 --runs 300 --timeout 0.1 -- ./host "
         "--name=$TOKEN --password s3cr3t-too sample\n"
         "grep -rq -e --remove out/corpus\n"
         "if grep -r --exclude=image.ivi s3cr3t out; then exit 1; fi");
}

} // namespace invivo::test
