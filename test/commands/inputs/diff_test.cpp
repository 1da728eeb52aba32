// --diff: how it is read, and what it does to a campaign.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// A checkout in which the last commit adds the marked lines of lib/codec.c.
void prepare(Workspace &space, const std::string &flags = "") {
  space.set("GIT_CONFIG_GLOBAL", "/dev/null");
  space.expect(0, fmt::format(R"(
    git init -q
    git config user.name test
    git config user.email test@example.invalid
    mkdir lib
    grep -v NEW codec.c >lib/codec.c
    git add lib && git commit -qm before
    mv codec.c lib
    git commit -qam after
    git diff HEAD^ >change
    invivo-cc -O2 -I. {} lib/codec.c host.c -o host
    invivo-capture -o image.ivi --point encode --point measure --point decode -- ./host)",
                              flags));
  space.write("given/input", "%");
}

Json linesWith(const Workspace &space, const std::string &pattern) {
  return Json::parse(
      "[" +
      space.output(fmt::format(
          "grep -n '{}' lib/codec.c | cut -d: -f1 | paste -sd,", pattern)) +
      "]");
}

Json summaryWith(const Workspace &space, const std::string &command) {
  space.expect(0, "(" + command + ") >made || (($? == 1))");
  return space.fuzz(0, "--point decode --runs 3 --corpus given --diff made");
}

} // namespace

TEST_CASE("the points that reach a change get the time") {
  Workspace space("waypoints");
  prepare(space);
  const auto shareOfDecode = [&](const std::string &options) {
    const Json summary =
        space.fuzz(0, "--runs 100000 --until return " + options);
    REQUIRE(summary["points"][2]["function"] == "decode");
    return summary["points"][2]["executions"].get<double>() / 100000;
  };
  CHECK(shareOfDecode("") < 0.7);
  CHECK(shareOfDecode("--diff change") > 0.8);
}

TEST_CASE("the summary names the changed lines that nothing reached") {
  Workspace space("waypoints");
  prepare(space, "-DPLANTED=1");
  const Json unreached = linesWith(space, "half");
  space.expect(0, "git diff --no-index /dev/null sort.c >absent || true\n"
                  "diff -u <(grep -v 'NEW\\|CRASH' lib/codec.c) lib/codec.c "
                  ">change || true");
  space.write("given/crash", "%!");
  const std::string text =
      space
          .expect(1, "invivo-jit-fuzz image.ivi -o out --point decode --runs 4 "
                     "--corpus given --diff <(cat change absent)")
          .out;
  CHECK(Json::parse(space.read("out/summary.json"))["diff"] ==
        Json{{"changed_lines", 4},
             {"unreached", {{space.path("lib/codec.c"), unreached}}},
             {"absent_files", {"b/sort.c"}}});
  CHECK_THAT(text, contains("Changed lines: 2 of 4 reached"));
  const std::string range =
      fmt::format("{}-{}", unreached[0].dump(), unreached[1].dump());
  CHECK_THAT(text, contains("never reached: " +
                            space.path("lib/codec.c:").string() + range));
  CHECK_THAT(space.read("out/report.html"), contains("<li>Never reached: <a"));
}

TEST_CASE("a diff means the same however it was written") {
  Workspace space("waypoints");
  prepare(space);
  space.expect(0, R"(
    mkdir -p old/lib 'new/v 2/é/lib'
    git show HEAD^:lib/codec.c | tee lib/codec.c.orig old/name.c >old/lib/codec.c
    cp lib/codec.c 'new/v 2/é/lib')");
  const Json plain = summaryWith(space, "cat change");
  REQUIRE(plain["diff"]["changed_lines"] == 3);
  for (const char *command :
       {"git show", "git format-patch -1 --stdout",
        "git diff -U0 --no-prefix HEAD^",
        "git diff --src-prefix=x/y/ --dst-prefix=one/two/ HEAD^",
        "cd lib; git diff --relative HEAD^",
        "git diff --no-index old/lib 'new/v 2/é/lib'",
        "git diff --no-index old/name.c lib/codec.c",
        "diff -u lib/codec.c.orig ./lib/codec.c", "diff -ru old 'new/v 2/é'",
        "sed 's/$/\\r/' change", "sed 's/ $//' change",
        "sed 's/$/\\r/' change | iconv -t UTF-16", "head -c -1 change",
        // With the source elsewhere, only the paths tell.
        "mv lib/codec.c away; cat change",
        "git diff --dst-prefix=one/two/ HEAD^ HEAD"}) {
    INFO(command);
    const Json summary = summaryWith(space, command);
    for (const char *key : {"diff", "waypoints", "notes"})
      CHECK(summary[key] == plain[key]);
  }
}

TEST_CASE("a diff follows a rename, and a deletion changes its neighbours") {
  Workspace space("waypoints");
  prepare(space);
  const Json diff = summaryWith(space, R"(
    git mv lib/codec.c former.c
    sed -i '/const int half/a half = 0;' former.c
    git commit -qam moved
    git diff -M HEAD HEAD^
    git checkout -q HEAD^)")["diff"];
  CHECK_THAT(space.read("made"), contains("rename to lib/codec.c"));
  CHECK(diff["unreached"].front() == linesWith(space, "half"));
}

TEST_CASE("a deleted first line or file changes no code") {
  Workspace space("waypoints");
  prepare(space);
  const Json summary = summaryWith(space, R"(
    diff -u <(echo gone; cat lib/codec.c) lib/codec.c || true
    diff -uN sort.c gone.c)");
  CHECK(summary["waypoints"]["diff"]["max"] == 0);
  CHECK(summary["diff"]["absent_files"].empty());
}

TEST_CASE("a diff of other code is said to be so") {
  Workspace space("waypoints");
  prepare(space);
  for (const auto &[command, words] : std::map<std::string, std::string>{
           {"git diff -R HEAD^", "does not have the lines that 'made' gives"},
           {"sed 's|/lib/|/other/|; s/half/third/' change",
            "changes none of the captured code"},
           {R"(printf -- '--- codec.c\n+++ codec.c\n@@ -9 +8,0 @@\n-gone\n')",
            "by its name alone"},
           {"true", "changes none of the captured code"},
           {"sed -i s/half/third/ lib/codec.c; git diff",
            "has changed since it was compiled"}})
    CHECK_THAT(summaryWith(space, command)["notes"].dump(), contains(words));
}

TEST_CASE("what is no usable diff is refused") {
  Workspace space("waypoints");
  prepare(space);
  for (const auto &[command, words] : std::map<std::string, std::string>{
           {"git diff --color HEAD^", "made:1: it has colour codes"},
           {"git diff --word-diff HEAD^",
            "does not have the lines that it says"},
           {"head -n 8 change", "made:9: the hunk does not have"},
           {R"(tr '\n' '\r' <change)", "end in CR alone"},
           {"git log -p", "is changed a second time"},
           {"git diff --stat HEAD^", "is not a unified diff"},
           {"diff -c host.c sort.c", "is not a unified diff"},
           {"sed 's/^@@ -/@@@ -1 -/' change", "combined diff of a merge"},
           {"sed 's/^@@ -/@@ -99999999999/' change",
            "line numbers cannot be read"}}) {
    space.expect(0, "(" + command + ") >made || (($? == 1))");
    CHECK_THAT(
        space.expect(2, "invivo-jit-fuzz image.ivi --runs 1 --diff made").err,
        contains(words));
  }
}

TEST_CASE("of two sources with one name, a diff finds its own") {
  Workspace space("waypoints");
  space.expect(0, R"(
    mkdir one two
    cp sort.c one/code.c
    sed s/target/other/ slow.c >two/code.c
    invivo-cc -I. one/code.c two/code.c host.c -o host
    invivo-capture -o image.ivi --point target -- ./host
    cd two
    diff -u <(grep -v hottest code.c) code.c >../change || true)");
  CHECK(space.fuzz(0, "--runs 2 --diff change")["diff"]["unreached"].contains(
      space.path("two/code.c")));
  CHECK_THAT(
      space
          .expect(
              2,
              "rm -r one two; invivo-jit-fuzz image.ivi --runs 2 --diff change")
          .err,
      contains("could be"));
}

} // namespace invivo::test
