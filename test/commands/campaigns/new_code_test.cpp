// --code: a newer build runs on the captured state as it would on its own, or
// else what stands in the way is named.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

const std::string replay = "invivo replay image.ivi --code edited";

/// Captures `files`, and builds `edited` from them and `added`.
void captureAndEdit(const Workspace &space, const std::string &files,
                    const std::string &added = "") {
  space.capture(files);
  space.expect(0, fmt::format("{} -DEDITED {} {} host.o -o edited",
                              files.ends_with(".cpp") ? "invivo-c++ -std=c++20"
                                                      : "invivo-cc",
                              files, added));
}

void checkRunsAsRebuilt(const std::string &program,
                        const std::string &added = "") {
  const Workspace space("new_code");
  const std::string level = GENERATE("-O0", "-O2");
  INFO(level << ' ' << program);
  captureAndEdit(space, level + ' ' + program, added);
  const std::string real = space.output("./edited");
  // Quick code is enough to tell that the edit shows.
  CHECK(space.output("INVIVO_TIER=quick invivo replay image.ivi") != real);
  for (const std::string tier : {"quick", "optimised"}) {
    const Outcome outcome =
        space.expect(0, fmt::format("INVIVO_TIER={} {}", tier, replay));
    CHECK(outcome.out == real);
    CHECK_THAT(outcome.err, !contains("warning"));
  }
}

void checkObjection(int status, const std::string &files,
                    const std::string &words) {
  const Workspace space("new_code");
  INFO(files);
  captureAndEdit(space, files);
  const std::string said =
      space.expect(status, "INVIVO_TIER=quick " + replay).err;
  CHECK_THAT(said, contains(words));
  CHECK_THAT(said, contains("capture again"));
}

class WithFinding : public Workspace {
public:
  WithFinding() : Workspace("new_code") {
    set("INVIVO_CACHE", path("code"));
    capture("-O2 -g -DFIRST three_bugs.c");
    finding = fuzz(1, "--runs 5000")["findings"][0];
    replay =
        "invivo replay image.ivi out/" + finding["input"].get<std::string>();
  }

  /// What the cache gains from the script.
  int countCompiled(int status, const std::string &script) const {
    const std::string count = "find code -name 'llvmcache-*' | wc -l";
    const int before = std::stoi(output(count));
    expect(status, script);
    return std::stoi(output(count)) - before;
  }

  Json finding;
  std::string replay;
};

} // namespace

TEST_CASE("new functions and strings run on the old state") {
  checkRunsAsRebuilt("new_function.c");
}
TEST_CASE("new globals get their initial values") {
  checkRunsAsRebuilt("new_global.c");
}
TEST_CASE("captured pointers see a changed constant") {
  checkRunsAsRebuilt("changed_table.c");
}
TEST_CASE("a constant can grow") { checkRunsAsRebuilt("grown_table.c"); }
TEST_CASE("a variable that is still unused can grow or start otherwise") {
  checkRunsAsRebuilt(
      GENERATE("grown_buffer.c", "changed_default.c", "grown_names.c"));
}
TEST_CASE("new code can write a variable that the old only read") {
  checkRunsAsRebuilt("written_table.c");
}
TEST_CASE("a captured function pointer leads to the new code") {
  checkRunsAsRebuilt("kept_callback.c");
}
TEST_CASE("changes of types that leave the state valid are no obstacle") {
  checkRunsAsRebuilt("harmless_types.c same_tag.c");
}
TEST_CASE(
    "a new global is constructed, and an old object gets a new override") {
  checkRunsAsRebuilt("new_object.cpp");
}
TEST_CASE("functions and variables can move to a new file") {
  checkRunsAsRebuilt("split_first.c", "split_second.c");
}

TEST_CASE("a static variable keeps its value under another linkage name") {
  checkRunsAsRebuilt("moved_statics.cpp");
}

TEST_CASE("a rename that the state would not survive is refused") {
  checkObjection(2, "-DFUNCTION renamed.c", "'handle' is gone or renamed");
  checkObjection(2, "-DVARIABLE renamed.c", "'table' is gone or renamed");
  checkObjection(2, "-DTYPE renamed.c", "'Row' has another layout");
  checkObjection(2, "-DNAMESAKE renamed.c",
                 "variables named 'countCall.count'");
}

TEST_CASE("changes to what C++ has already built are named") {
  const Workspace space("new_code");
  space.capture("settled.cpp");
  for (const auto &[macro, status, words] :
       {std::tuple{"LAMBDA", 2, "the lambdas of 'setUp' are in another order"},
        {"DERIVED", 2, "'Derived' has another layout"},
        {"LAZY", 0, "'table()::numbers' has another initial value"},
        {"CONSTRUCTOR", 0, "the initialiser of 'settings' has changed"}})
    CHECK_THAT(
        space
            .expect(status,
                    fmt::format(
                        "invivo-c++ -std=c++20 -c -DEDITED -D{} settled.cpp "
                        "-o edited; INVIVO_TIER=quick {}",
                        macro, replay))
            .err,
        contains(words));
}

TEST_CASE("a changed type of the state is refused by name") {
  const std::string uses =
      "' has another layout, and the captured state uses it through the "
      "variable '";
  checkObjection(2, "-DGROWN changed_types.c", "'Shape" + uses + "scene'");
  checkObjection(2, "-DSWAPPED changed_types.c", "'Shape" + uses);
  checkObjection(2, "-DWIDENED changed_types.c", "'Shape" + uses);
  checkObjection(2, "-DRENUMBERED changed_types.c", "'Colour" + uses);
  checkObjection(2, "-DNEW_SLOT new_object.cpp", "'Reader" + uses + "reader'");
  checkObjection(0, "-DSWAPPED -DUNTYPED changed_types.c",
                 "warning: the type 'Shape' has another layout");
}

TEST_CASE("variables and pointers that no longer fit are named") {
  checkObjection(2, "-DUSED grown_buffer.c",
                 "the variable 'buffer' has another layout");
  checkObjection(0, "-DUSED changed_default.c",
                 "warning: the variable 'limit' has another initial value");
  checkObjection(0, "-DHELD grown_table.c",
                 "warning: the constant 'weights' no longer fits");
  checkObjection(2, "-DRESHAPED kept_callback.c",
                 "'measure' has other parameters");
}

TEST_CASE("only a changed function that is on the stack gets a warning") {
  const Workspace space("new_code");
  const std::string build = fmt::format("invivo-cc {} live_host.c plain.c",
                                        GENERATE("-O0", "-O2", "-O2 -g"));
  INFO(build);
  space.expect(0, build +
                      " -o host\n"
                      "invivo-capture -o image.ivi --point target -- ./host");
  const auto warningsAfter = [&](const std::string &edit) {
    return space.expect(0, edit + " -o edited; INVIVO_TIER=quick " + replay)
        .err;
  };
  CHECK_THAT(warningsAfter(build + " -DLIVE=1"),
             contains("warning: 'serve' has changed, but is on the captured "
                      "stack") &&
                 contains("capture again"));
  // Unoptimised code reads the variable.
  CHECK((warningsAfter(build + " -DLIMIT=256")
             .find("'limit' has another value") == std::string::npos) ==
        (build.find("-O0") != std::string::npos));
  CHECK_THAT(warningsAfter(build + " -DDONE=1"), !contains("warning"));
  CHECK_THAT(warningsAfter("sed -i '1i\\\\' live_host.c; " + build),
             !contains("warning"));
}

TEST_CASE("a fix shows from a program, a library, an archive or an object") {
  const WithFinding space;
  for (const std::string bug : {"", "-DFIRST -DSECOND"}) {
    space.expect(0, "invivo-cc -O2 -g -fPIC -c three_bugs.c " + bug +
                        "\ninvivo-cc host.o three_bugs.o -o 'new host'\n"
                        "invivo-cc -shared -s three_bugs.o -o libnew.so\n"
                        "ar r libnew.a three_bugs.o");
    for (const std::string binary :
         {"'new host'", "libnew.so", "libnew.a", "three_bugs.o"})
      CHECK(
          space.expect(bug.empty() ? 0 : 1, space.replay + " --code " + binary)
              .err.empty());
  }
}

TEST_CASE("a replay also runs new code that only a plain host calls") {
  const Workspace space("new_code");
  space.expect(0,
               "clang -O2 -c plain_host.c; invivo-cc -DBEFORE -c later_call.c\n"
               "invivo-cc plain_host.o later_call.o -o host\n"
               "invivo-capture -o image.ivi --point target -- ./host");
  space.fuzz(1, "--runs 5000 --until exit");
  const int planted = GENERATE(0, 1);
  const Outcome outcome = space.expect(
      planted,
      fmt::format(
          "invivo-cc -DPLANTED={} -c later_call.c\n"
          "invivo replay image.ivi out/findings/*/input --code later_call.o",
          planted));
  CHECK_THAT(outcome.out,
             contains(planted ? " in finish " : "exited with status 0"));
}

TEST_CASE("only a file whose code has changed is compiled") {
  const WithFinding space;
  const std::string build =
      "invivo-cc -g -c host.c; invivo-cc -O2 -g host.o three_bugs.c -o edited ";
  const std::string replay = space.replay + " --code edited --json >result";
  const auto shown = [&] {
    return Json::parse(space.read("result"))["replays"][0]["finding"];
  };
  CHECK(space.countCompiled(1, build + "-DFIRST; " + replay) == 0);

  space.expect(0, "mkdir moved; cp *.[ch] moved; cd moved\n"
                  "sed -i '1i /* Two */\\n/* lines */' three_bugs.c host.c\n" +
                      build + "-DFIRST; cp edited ..");
  CHECK(space.countCompiled(1, replay) == 0);
  CHECK(shown()["id"] == space.finding["id"]);
  CHECK(shown()["file"] == space.path("moved/three_bugs.c").string());
  CHECK(shown()["line"] == space.finding["line"].get<int>() + 2);
  CHECK(space.countCompiled(1, "invivo-jit-fuzz image.ivi --code edited -o new "
                               "--runs 5000 --seed 1") == 0);
  CHECK_THAT(space.read("new/lcov.info"),
             contains(fmt::format(
                 "DA:{},1", std::stoi(space.output(
                                "grep -n isTriggered moved/three_bugs.c")))));

  CHECK(space.countCompiled(0, build + "; " + replay) == 1);
}

TEST_CASE("a campaign on new code drops what is fixed and finds what is new") {
  const WithFinding space;
  const int planted = GENERATE(0, 1);
  space.expect(0, fmt::format("invivo-cc -O2 -c three_bugs.c {}",
                              planted ? "-DTHIRD" : ""));
  const Outcome outcome =
      space.expect(planted, "invivo-jit-fuzz image.ivi --code three_bugs.o -o "
                            "out --runs 5000 --seed 1");
  const Json findings = Json::parse(space.read("out/summary.json"))["findings"];
  REQUIRE(findings.size() == static_cast<std::size_t>(planted));
  if (!planted)
    return;
  CHECK(findings[0]["kind"] == "global-buffer-overflow");
  CHECK(findings[0]["function"] == "tally");
  space.write("printed", outcome.out);
  const std::string report =
      "out/findings/" + findings[0]["id"].get<std::string>() + "/report.txt";
  for (const std::string &file : {std::string("printed"), report})
    space.expect(1, "grep 'invivo replay' " + file + " | bash");
}

TEST_CASE("a wrong --code says what it takes") {
  const Workspace space("new_code");
  space.capture("missing.c");
  space.expect(0, "clang -c missing.c -o plain.o; invivo-cc -c split_second.c\n"
                  "invivo-cc -c -DVARIABLE missing.c -o variable.o\n"
                  "invivo-cc -Dtarget=renamed host.c missing.c -o host\n"
                  "head -c 900 variable.o >cut.o");
  for (const auto &[binary, words] : std::map<std::string, std::string>{
           {"absent", "cannot read 'absent'"},
           {".", "give the path of a file"},
           {"image.ivi", "is an image"},
           {"plain.o", "holds no code from invivo-cc"},
           {"cut.o", "holds no code from invivo-cc"},
           {"split_second.o", "has none of the source files of 'image.ivi'"},
           {"variable.o", "uses 'unknownVariable', which the captured process"},
           {"host", "the captured function 'target' is gone"}})
    for (const std::string command :
         {"invivo replay image.ivi", "invivo-jit-fuzz image.ivi --runs 1"})
      CHECK_THAT(
          space.expect(2, fmt::format("{} --code {}", command, binary)).err,
          contains(words));
}

} // namespace invivo::test
