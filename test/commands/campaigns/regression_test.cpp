// invivo check.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

using Names = std::vector<std::string>;

Json checkBuild(const Workspace &space, int status, const std::string &build,
                const std::string &options = "") {
  return Json::parse(
      space
          .expect(status,
                  "invivo-cc -O2 -c -o new.o " + build +
                      "\ninvivo check out image.ivi --code new.o --json " +
                      options)
          .out);
}

Names functionsIn(const Json &findings) {
  Names names;
  for (const Json &finding : findings)
    names.push_back(finding["function"]);
  std::ranges::sort(names);
  return names;
}

} // namespace

TEST_CASE("a check says what is fixed, what remains and what is new") {
  const Workspace space("new_code");
  space.capture("-O2 -DFIRST -DSECOND three_bugs.c");
  REQUIRE(space.fuzz(1, "--runs 20000")["findings"].size() == 2);
  const std::string listing = "find out -type f | sort | xargs sha1sum";
  const std::string stored = space.output(listing);

  CHECK_THAT(space.expect(1, "invivo check out image.ivi").out,
             contains("0 fixed, 2 remaining, 0 new"));
  const Json mixed = checkBuild(space, 1, "-DSECOND -DTHIRD three_bugs.c");
  CHECK(functionsIn(mixed["fixed"]) == Names{"readPast"});
  CHECK(functionsIn(mixed["remaining"]) == Names{"divide"});
  REQUIRE(functionsIn(mixed["new"]) == Names{"tally"});
  space.expect(1, "invivo replay image.ivi --code new.o " +
                      mixed["new"][0]["input"].get<std::string>());

  space.write("accepted.toml",
              fmt::format("[[accept]]\nid = {}\nreason = 'known'\n",
                          mixed["remaining"][0]["id"].dump()));
  CHECK(checkBuild(space, 0, "-DSECOND three_bugs.c",
                   "--config accepted.toml")["remaining"][0]["accepted"] ==
        "known");

  const Json clean = checkBuild(space, 0, "three_bugs.c");
  CHECK(functionsIn(clean["fixed"]) == Names{"divide", "readPast"});
  CHECK(clean["corpus_inputs"] ==
        std::stoi(space.output("ls out/corpus/target | wc -l")));
  CHECK(space.output(listing) == stored);
}

TEST_CASE("a bug whose line is edited, or that comes back, remains") {
  const Workspace space("new_code");
  space.capture("-O2 -DFIRST three_bugs.c");
  const Json id = space.fuzz(1, "--runs 5000")["findings"][0]["id"];
  space.expect(0, "invivo-cc -O2 -c three_bugs.c\n"
                  "invivo-jit-fuzz image.ivi --code three_bugs.o -o out "
                  "--runs 100 --seed 1\n"
                  "sed -i 's/return data.size.;/const char *end = data + size; "
                  "return *end;/' three_bugs.c");
  const Json result = checkBuild(space, 1, "-DFIRST three_bugs.c");
  REQUIRE(result["remaining"].size() == 1);
  CHECK(result["remaining"][0]["id"] == id);
  CHECK(result["new"].empty());
}

TEST_CASE("a stored bug remains if only another's input shows it") {
  const Workspace space("new_code");
  space.capture("-O2 -DFIRST -DSECOND three_bugs.c");
  space.fuzz(1, "--runs 20000");
  space.expect(0, "rm -r out/corpus\n"
                  "sed -i \"s/'?'/'!'/; s/if (isTriggered(data, size))/if "
                  "(0)/\" three_bugs.c");
  const Json result = checkBuild(space, 1, "-DSECOND three_bugs.c");
  CHECK(functionsIn(result["fixed"]) == Names{"readPast"});
  CHECK(functionsIn(result["remaining"]) == Names{"divide"});
}

TEST_CASE("an input that cannot be run does not count as fixed") {
  const Workspace space("new_code");
  space.capture("-O2 missing.c");
  space.fuzz(1, "--runs 5000");
  const Json result = checkBuild(space, 2, "-DFUNCTION missing.c");
  CHECK(result["fixed"].empty());
  REQUIRE(result["undecided"].size() == 1);
  CHECK_THAT(result["undecided"][0]["reason"], contains("never loaded"));
  CHECK_THAT(checkBuild(space, 2, "-DFORK missing.c")["undecided"][0]["reason"],
             contains("now ends in a doubtful abort"));

  space.expect(1, "invivo check out");
  CHECK_THAT(space.expect(2, "mv image.ivi moved.ivi; invivo check out").err,
             contains("holds no image.ivi"));
  CHECK_THAT(space.expect(2, "invivo check . image.ivi").err,
             contains("holds no summary.json"));
  CHECK_THAT(
      space
          .expect(2, "rm out/findings/*/plan.json; cp moved.ivi out/image.ivi\n"
                     "invivo check out")
          .out,
      contains("its plan is missing"));
}

} // namespace invivo::test
