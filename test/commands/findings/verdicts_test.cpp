// A true bug is neither lost nor doubted, and a false one is no finding.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// The findings with the bug planted. The twin has none.
Json findPlanted(const Workspace &space, const std::string &build,
                 const std::string &options = "--point target") {
  INFO(build);
  const std::string compiler =
      build.find(".cpp") == std::string::npos ? "invivo-cc" : "invivo-c++";
  space.expect(0, fmt::format("{} {} -o host", compiler, build));
  space.runOn(0, options + " -- ./host");
  space.expect(0, fmt::format("{} -DPLANTED=1 {} -o host", compiler, build));
  return space.runOn(1, options + " -- ./host")["findings"];
}

void writeChoices(const Workspace &space, std::string_view letters) {
  for (const char letter : letters)
    space.write(std::string("seeds/") + letter, {&letter, 1});
}

} // namespace

TEST_CASE("checks that fail in one helper are findings of their own") {
  const Workspace space("verdicts");
  space.write("stop.c", "#include <stdlib.h>\nvoid stop(void) { abort(); }\n");
  for (const char *form : {"-O2 -DFORM=0", "-O0 -DFORM=1", "-O2 -DFORM=2",
                           "-O2 -DFORM=3", "-O2 -DFORM=4 stop.c"})
    CHECK(each(findPlanted(space,
                           fmt::format("{} failure_helper.c host.c", form)),
               "function") == Values{"readKind", "readVersion"});
}

TEST_CASE("copies that the optimiser would merge are findings of their own") {
  const Workspace space("verdicts");
  const Json findings = findPlanted(space, "-O2 two_copies.c host.c");
  REQUIRE(findings.size() == 2);
  CHECK(findings[0]["line"] != findings[1]["line"]);
}

TEST_CASE("an ID that several findings shared stays with one of them") {
  const Workspace space("verdicts");
  space.expect(0, "cp -r \"$SOURCE\"/test/fixtures/shared-id/* .\n"
                  "printf '[[accept]]\\nid = \"%s\"\\nreason = \"known\"\\n' "
                  "$(ls out/findings) >known.toml");
  const Json stored =
      Json::parse(space.read("out/summary.json"))["findings"][0]["id"];
  space.write("seeds/kind", "!");
  space.write("seeds/version", "#");
  space.expect(
      0, "invivo replay image.ivi out/findings/*/input --config known.toml");
  for (const std::string folder : {"out", "out", "fresh"}) {
    space.expect(1,
                 "invivo-jit-fuzz image.ivi --runs 200 --seed 1 --corpus seeds "
                 "--config known.toml -o " +
                     folder);
    const Json summary = Json::parse(space.read(folder + "/summary.json"));
    CHECK(each(summary["accepted"], "id") == Values{stored});
    CHECK(summary["findings"].size() == 1);
  }
}

TEST_CASE("only an exception that was not thrown on purpose is a finding") {
  const Workspace space("verdicts");
  const std::string library = GENERATE("libstdc++", "libc++");
  space.expect(
      0, "invivo-c++ -O1 thrower.cpp example.cpp -o host -stdlib=" + library +
             "\ninvivo-capture -o image.ivi --point parse -- ./host");
  writeChoices(space, "ROHASNT");
  for (const char letter : {'R', 'O', 'H'})
    CHECK_THAT(space.output(fmt::format(
                   "invivo replay image.ivi --until exit seeds/{}", letter)),
               contains("no finding; the host does not catch an exception"));
  const Json summary = space.fuzz(1, "--runs 50 --corpus seeds");
  CHECK(summary["passed_over"].contains("thrown-on-purpose"));
  const Json &findings = summary["findings"];
  CHECK(findings.size() == 4);
  CHECK(each(findings, "kind").count("uncaught-exception") == 4);
}

TEST_CASE("a refused system call only excuses a crash that depends on it") {
  const Workspace space("verdicts");
  CHECK(each(findPlanted(space, "-O1 after_refusal.c host.c"), "kind") ==
        Values{"fpe"});
  space.expect(0, "invivo-cc -O1 -DDEPENDS after_refusal.c host.c -o host");
  const Json crash = space.runOn(0, "--point target -- ./host")["doubtful"][0];
  CHECK(crash["rule"] == "refused-call");
  CHECK_THAT(crash["reason"], contains("'socket'"));
}

TEST_CASE(
    "a doubtful crash hides no real one at its place, nor does minimising") {
  const Workspace space("verdicts");
  // It is run after the shorter ones, and most of its parts are doubtful.
  space.write("seeds/long", "!a long line of text");
  const Json findings = findPlanted(space, "-O1 masked.c", "--point parse");
  REQUIRE(findings.size() == 1);
  CHECK(space.read("out" / findings[0]["input"].get<Path>()).size() >= 9);
  space.expect(
      1, "invivo export --libfuzzer out/image.ivi -o targets\n"
         "targets/parse -runs=0 seeds 2>log || grep -q ERROR log && exit 1");
}

TEST_CASE("a replay goes on past a snapshot on which the crash is doubtful") {
  const Workspace space("verdicts");
  space.write("input", "!");
  const auto replay = [&](const std::string &flags, int status) {
    return space
        .expect(status,
                "invivo-cc -O0 two_states.c -o host " + flags +
                    "\ninvivo-capture -o image.ivi --point parse -- ./host\n"
                    "invivo replay --until return image.ivi input")
        .out;
  };
  CHECK_THAT(replay("", 0), contains("doubtful"));
  CHECK_THAT(replay("-DPLANTED=1", 1), !contains("doubtful"));
}

TEST_CASE(
    "a check runs what was rebuilt, and takes no refused call for a fix") {
  const Workspace space("verdicts");
  findPlanted(space, "-O1 turned_aside.c host.c");
  const auto check = [&](const std::string &flags, int status) {
    return space.expect(status, "invivo-cc -O1 turned_aside.c host.c -o host " +
                                    flags + "\ninvivo check out");
  };
  CHECK_THAT(check("-DPLANTED=1", 1).err, !contains("has changed"));
  CHECK_THAT(check("-DPLANTED=1 -DGUARDED", 2).out, contains("'socket'"));
  const Outcome fixed = check("", 0);
  CHECK_THAT(fixed.err, contains("host' has changed since the capture"));
  CHECK_THAT(fixed.out, contains("1 fixed"));
}

TEST_CASE("a host's own use after free is doubtful, and the library's is not") {
  const Workspace space("verdicts");
  const std::string options = "--point noteParse --until exit";
  CHECK(each(findPlanted(space, "-O0 notes.c notes_host.c", options), "kind") ==
        Values{"heap-use-after-free"});
  for (const std::string release : {"free", "noteFree"}) {
    space.expect(0, "invivo-cc -O0 notes.c notes_host.c -o host -DRELEASE=" +
                        release);
    const Json summary = space.runOn(0, "--point noteParse -- ./host");
    REQUIRE(summary["doubtful"].size() == 1);
    CHECK(summary["doubtful"][0]["rule"] == "released-by-host");
  }
}

TEST_CASE("a release that only some inputs bring on is the library's") {
  const Workspace space("verdicts");
  CHECK(each(findPlanted(space, "-O0 closes_too_much.c closing_host.c",
                         "--point feed --until exit"),
             "kind") == Values{"double-free"});
}

TEST_CASE("a number that meets a buffer's size in one call is not its length") {
  const Workspace space("verdicts");
  for (const std::string name : {"row", "which"}) {
    space.expect(0,
                 "invivo-cc -O0 rows.c -o host -DNUMBER=" + name +
                     "\ninvivo-capture -o image.ivi --point readRow -- ./host");
    CHECK_THAT(space.inspect()["snapshots"].dump(), !contains("== " + name));
  }
}

TEST_CASE("the C library's conversions and outputs are checked") {
  const Workspace space("checks");
  const std::string letters = "ABCDEFGHIJKLMNOPQR";
  writeChoices(space, letters);
  const Values kinds =
      each(findPlanted(space, "-O1 library_calls.c host.c -lm -lbsd"), "kind");
  CHECK(kinds.size() == letters.size());
  CHECK(kinds.count("heap-buffer-overflow") == letters.size());
}

TEST_CASE("the processor's masked loads and stores are checked") {
  const Workspace space("checks");
  writeChoices(space, "ABCDE");
  CHECK(each(findPlanted(space, "-O1 vector_accesses.c host.c"), "function") ==
        Values{"byLddqu", "byMaskedLoad", "byMaskedStore", "byMaskedMove",
               "byGather"});
}

TEST_CASE("a common variable is checked, at the size that the linker chose") {
  const Workspace space("checks");
  const std::string other = "invivo-cc -fcommon -DOTHER -c common.c -o other.o";
  space.expect(0, other);
  CHECK(each(findPlanted(space, "-O1 -fcommon common.c other.o host.c"),
             "kind") == Values{"global-buffer-overflow"});
  space.expect(
      0,
      other +
          " -DSIZE=17\n"
          "invivo-cc -O1 -fcommon -DPLANTED=1 common.c other.o host.c -o host");
  space.runOn(0, "--point target -- ./host");
}

TEST_CASE("a check is repeated after a call that may free") {
  const Workspace space("checks");
  CHECK(each(findPlanted(space, "-O2 freed_by_callee.c host.c"), "kind") ==
        Values{"heap-use-after-free"});
}

TEST_CASE("growing by a byte at a time is quick, and still checked") {
  const Workspace space("checks");
  space.write("input", "!");
  space.capture("-O1 bytewise_growth.c");
  CHECK_THAT(space.output("invivo replay image.ivi input"),
             contains("no finding"));
  space.capture("-O1 -DPLANTED=1 bytewise_growth.c");
  CHECK_THAT(space.expect(1, "invivo replay image.ivi input").out,
             contains("0 bytes after 1572864-byte region"));
}

TEST_CASE("a block that is lost at a throw or a jump is a leak") {
  const Workspace space("checks");
  for (const char *way : {"-O1", "-O1 -DJUMPS"})
    CHECK(each(findPlanted(
                   space, fmt::format("{} escaping.cpp escaping_host.cpp", way),
                   "--point parse"),
               "kind") == Values{"leak"});
}

TEST_CASE("blocks that are marked for LeakSanitizer are no leaks") {
  const Workspace space("checks");
  const Json findings = findPlanted(space, "-O1 ignored_blocks.c host.c");
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["line"] ==
        std::stoi(space.output("grep -n here ignored_blocks.c")));
}

TEST_CASE("a call in which OpenMP starts is fuzzed") {
  const Workspace space("checks");
  CHECK(
      each(findPlanted(space,
                       "-O1 -Xclang -fopenmp parallel.c host.c -l:libomp.so.5"),
           "kind") == Values{"fpe"});
}

} // namespace invivo::test
