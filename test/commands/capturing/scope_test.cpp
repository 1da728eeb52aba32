// Which code is the library's.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

constexpr const char *build =
    "invivo-cc -O1 src/words.c checker/checker.c suite.c -o host";

void checkOnlyWords(const Workspace &space, const Json &summary) {
  CHECK(each(summary["points"], "function") == Values{"parseWords"});
  CHECK(space.output("grep ^SF out/lcov.info | sed 's,.*/,,'") == "words.c\n");
}

} // namespace

TEST_CASE("a bundled test framework is told from the library") {
  const Workspace space("scope");
  space.expect(0, build);
  checkOnlyWords(space, space.runOn(0, "-- ./host"));
}

TEST_CASE("excluded code has no points and no lines") {
  const Workspace space("scope");
  space.expect(0, build + std::string(" -DUNPLACED"));
  space.write("seeds/long", "file\xff<next>\xfe" + std::string(64, 'a'));
  CHECK(each(space.runOn(1, "-- ./host")["findings"], "function") ==
        Values{"checkThat"});
  space.expect(0, "cp out/image.ivi .");
  checkOnlyWords(
      space,
      space.fuzz(
          0,
          "--runs 300 --corpus seeds --no-synthesize --exclude 'checker/*'"));
  space.write("invivo.toml", "exclude = ['./checker/']\n");
  for (const std::string option :
       {"--exclude 'check*at'", "--exclude checker.c", "--config invivo.toml"})
    checkOnlyWords(space, space.runOn(0, option + " -- ./host"));
  CHECK_THAT(
      space.expect(0, "invivo-capture --exclude 'absent/*' -- ./host").err,
      contains("'absent/*' excludes nothing"));
}

TEST_CASE("only the project's own folders of tests are the host's") {
  const Workspace space("scope");
  space.expect(0, "mkdir -p test/project; mv src suite.c test/project\n"
                  "mv checker test/project/tests\n"
                  "invivo-cc -O1 -DUNPLACED "
                  "test/project/{src/words,tests/checker,suite}.c -o host");
  checkOnlyWords(space, space.runOn(0, "-- ./host"));
}

TEST_CASE("a source file's name is not fuzzed as a file") {
  const Workspace space("scope");
  space.expect(
      0,
      build + std::string(
                  "\ninvivo-capture -o image.ivi --point checkThat -- ./host"));
  CHECK_THAT(space.inspect()["snapshots"][0]["constraints"].dump(),
             !contains("file("));
}

TEST_CASE("indirect functions and names beyond ASCII are entries") {
  const Workspace space("verdicts");
  const std::string sources =
      "invivo-cc -O2 indirect.c indirect_host.c -o host";
  space.expect(0, sources + " -DPLANTED=1");
  const Json summary = space.runOn(1, "-- ./host 'some words to parse'");
  CHECK(summary["findings"].size() == 3);
  CHECK(summary["doubtful"].empty());
  CHECK(each(space.runOn(1, "--point prüfe --constraint 'len(données) == "
                            "größe' -- ./host words")["findings"],
             "function") == Values{"prüfe"});
  space.expect(0, sources);
  CHECK(space.runOn(0, "-- ./host 'some words to parse'")["points"].size() ==
        3);
}

} // namespace invivo::test
