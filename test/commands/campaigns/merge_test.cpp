// invivo merge.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

class Shards : public Workspace {
public:
  /// Leaves their folders in 1, 2 and so on.
  explicit Shards(int count, const std::string &options = "")
      : Workspace("scaling") {
    expect(0, "invivo-cc -O1 -DPLANTED=1 two_parsers*.c -o host\n"
              "invivo-capture -o image.ivi -- ./host");
    write("seeds/trigger", "!");
    for (int i = 1; i <= count; ++i)
      expect(
          1,
          fmt::format(
              "invivo-jit-fuzz image.ivi --corpus seeds --runs 4000 --seed 1 "
              "--no-synthesize --shard {0}/{1} -o {0} {2}",
              i, count, options));
  }

  Json summaryIn(const std::string &folder) const {
    return Json::parse(read(folder + "/summary.json"));
  }

  /// The name and content of every file that the script leaves in a new `out`.
  std::string resultOf(const std::string &script) const {
    expect(1, "rm -rf out; " + script);
    return output("find out -type f | sort | xargs sha1sum");
  }

  std::string linesIn(const std::string &folders) const {
    return output("for folder in " + folders +
                  "; do grep '^DA:.*,1' $folder/lcov.info; done | sort -u");
  }
};

} // namespace

TEST_CASE("a merge has every shard's findings and lines, and resumes") {
  const Shards space(4);
  const std::string listing = "find [1-4] -type f | sort | xargs sha1sum";
  const std::string before = space.output(listing);
  const Json merged =
      Json::parse(space.expect(1, "invivo merge -o out [1-4] --json").out);
  CHECK(space.output(listing) == before);
  CHECK(merged == space.summaryIn("out"));
  CHECK(merged["executions"] == 16000);
  CHECK(space.summaryIn("1")["findings"].size() == 1);
  CHECK(merged["findings"].size() == 2);
  CHECK(space.linesIn("out") == space.linesIn("[1-4]"));
  CHECK(space.linesIn("out") != space.linesIn("1"));
  CHECK(std::stoi(space.output("ls out/corpus/*/* | wc -l")) <
        std::stoi(
            space.output("basename -a [1-4]/corpus/*/* | sort -u | wc -l")));

  space.expect(0, "rm -r [1-4]");
  for (const Json &finding : merged["findings"]) {
    const Path input = "out" / finding["input"].get<Path>();
    CHECK(space.expect(1, "invivo replay image.ivi " + input.string()).out ==
          space.read(input.parent_path() / "report.txt"));
  }
  // The minimised corpus reaches those lines by itself.
  space.expect(1, "cp -r out bare; rm bare/schedule.json\n"
                  "invivo-jit-fuzz image.ivi --runs 100 --seed 1 -o bare");
  CHECK(space.linesIn("bare") == space.linesIn("out"));
  space.expect(1, "invivo-jit-fuzz image.ivi --runs 2 --seed 1 -o out");
  CHECK(space.summaryIn("out")["findings"].size() == 2);
  CHECK(space.summaryIn("out")["coverage"] == merged["coverage"]);
}

TEST_CASE("a merge gives the same files in any order, in steps and repeated") {
  const Shards space(4, "--waypoints perf");
  const std::string whole = space.resultOf("invivo merge -o out 1 2 3 4");
  const Json best = space.summaryIn("out")["waypoints"]["perf"];
  CHECK(space.exists("out/" + best["input"].get<std::string>()));
  for (const char *folder : {"1", "2", "3", "4"})
    CHECK(best["max"] >= space.summaryIn(folder)["waypoints"]["perf"]["max"]);
  space.expect(0, "cp -r 2 0; cp -r 1 5");
  CHECK(space.resultOf("invivo merge -o out 4 0 3 ./3/ 5 2") == whole);
  CHECK(space.resultOf(
            "invivo merge -o out 3 2 || true; invivo merge -o out 4 1 2") ==
        whole);
  CHECK(space.resultOf(
            "invivo merge -o a 4 1 || true; invivo merge -o b 2 3 1 || true\n"
            "invivo merge -o out b a || true; invivo merge -o out out") ==
        whole);
}

TEST_CASE("a merge goes on without a shard that died or is late") {
  const Shards space(4);
  const Outcome outcome = space.expect(
      1, "rm 2/{summary,schedule}.json; rm 3/schedule.json\n"
         "for folder in 1/corpus/*/; do printf mine >$folder/mine; done\n"
         "for folder in 3/corpus/*/; do printf yours >$folder/mine; done\n"
         "invivo merge -o out 1 2 3");
  CHECK_THAT(outcome.err, contains("'2' has no results yet") &&
                              contains("given no results: 2, 4;"));
  CHECK(
      space.output("ls out/findings | wc -l; cat out/corpus/*/mine* | wc -c") ==
      "2\n9\n");
  CHECK(space.expect(1, "invivo merge -o out 4").err.find("2, 4") ==
        std::string::npos);
}

TEST_CASE("a merge refuses other code by name, and takes another capture") {
  const Shards space(2);
  space.expect(0, "invivo-cc -O1 two_parsers*.c -o fixed\n"
                  "invivo run --runs 9 -o other -- ./fixed");
  for (const std::string change : {"", "rm other/schedule.json; "})
    CHECK_THAT(space.expect(2, change + "invivo merge -o out other 1 2").err,
               contains("'other' comes from an image of other code than '1'"));
  for (const auto &[arguments, words] : std::map<std::string, std::string>{
           {"1 absent", "'absent' is not a folder"},
           {"1 .", "holds no summary.json"},
           {"1 --image other/image.ivi",
            "other code than that of 'other/image.ivi'"}})
    CHECK_THAT(space.expect(2, "invivo merge -o out " + arguments).err,
               contains(words));
  CHECK(!space.exists("out"));

  CHECK_THAT(
      space.expect(1, "mv image.ivi moved.ivi; invivo merge -o out 1 2").err,
      contains("not minimised"));
  CHECK(space.expect(1, "invivo merge -o out 1 --image moved.ivi").err.empty());
  space.expect(1,
               "invivo run --runs 4000 --seed 2 -o again -- ./host || true\n"
               "invivo merge -o both again 1 2 || true; rm -r again moved.ivi\n"
               "invivo check both");
  CHECK(space.summaryIn("both")["findings"].size() == 2);
}

TEST_CASE("a merge keeps what only another capture has a use for") {
  const Workspace space("campaign");
  space.write("seeds/deep", "K3y?");
  space.expect(0,
               "invivo-cc -O1 host.c two_modes.c -o host\n"
               "invivo run --runs 9 --corpus seeds -o b -- ./host\n"
               "SECOND_MODE=1 invivo run --runs 9 -o a -- ./host; cp -r a c");
  for (const char *folders : {"a b", "b c"})
    space.expect(0, fmt::format("rm -rf out; invivo merge -o out {}; grep -rF "
                                "'K3y?' out/corpus/target",
                                folders));
  // Its images have come along.
  CHECK(space
            .expect(0, "rm -r b c; invivo merge -o out a; grep -rF 'K3y?' "
                       "out/corpus/target")
            .err.empty());
  CHECK_THAT(space
                 .expect(0, "rm out/image*; invivo merge -o out a; grep -rF "
                            "'K3y?' out/corpus/target")
                 .err,
             contains("not minimised"));
}

TEST_CASE("a later merge takes what a campaign has done and accepted since") {
  const Shards space(1);
  Json early = space.summaryIn("1");
  early["executions"] = 10;
  space.expect(0, "cp -r 1 early");
  space.write("early/summary.json", early.dump());
  space.expect(
      1, "invivo merge -o out early || true; invivo merge -o out 1 early");
  CHECK(space.summaryIn("out")["executions"] == 4000);

  std::string config;
  for (const Json &finding : early["findings"])
    config += fmt::format("[[accept]]\nid = {}\nreason = 'known'\n",
                          finding["id"].dump());
  space.write("known.toml", config);
  space.expect(0, "invivo-jit-fuzz image.ivi --runs 5 -o 1 --config "
                  "known.toml\ninvivo merge -o out 1");
  CHECK(space.summaryIn("out")["executions"] == 4005);
  space.expect(1, "invivo merge -o out 1 early");
}

TEST_CASE("a merge carries inputs over to the plan with more arguments") {
  const Workspace space("arguments");
  space.write("pair.c", "int pair(const char *left, const char *right) {\n"
                        "  if (*right == '!') return 1;\n"
                        "  return *left == 0;\n}\n"
                        "int main(void) { return pair(\"one\", \"two\"); }\n");
  space.write("right.toml", "[[point]]\nfunction = 'pair'\nfuzz = ['right']\n");
  space.write("seeds/trigger", "!");
  space.expect(0, "invivo-cc pair.c -o host; invivo-capture -o image.ivi "
                  "--point pair -- ./host\n"
                  "invivo-jit-fuzz image.ivi --runs 3 -o one --config "
                  "right.toml --corpus seeds\n"
                  "invivo-jit-fuzz image.ivi --runs 2 -o two "
                  "--constraint='string('{left,right}')'\n"
                  "invivo merge -o out one two");
  CHECK(space
            .read("out/corpus/pair/" +
                  space.output("printf 'one\\377<next>\\376!' | sha1sum | cut "
                               "-c-40 | tr -d '\\n'"))
            .ends_with('!'));

  // Where neither plan has the other's argument, both keep their inputs.
  space.write("other/trigger", "?long");
  space.expect(
      0, "sed \"s/'right'/'left'/\" right.toml >left.toml\n"
         "invivo-jit-fuzz image.ivi --runs 3 -o three --config left.toml\n"
         "cp other/trigger three/corpus/pair/$(sha1sum <other/trigger | cut "
         "-c-40)\n"
         "invivo merge -o three one; invivo merge -o three one\n"
         "grep -rF '?long' three/corpus/pair; grep -rF '!' three/corpus/pair");
}

} // namespace invivo::test
