// What is fuzzed with no configuration, and where the inputs start from.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

void captureParse(const Workspace &space, const std::string &build) {
  space.expect(0, "invivo-cc " + build +
                      " -o host\n"
                      "invivo-capture -o image.ivi --point parse -- ./host");
}

/// The twin passes with the same constraints. Returns the finding's folder.
Path checkOverread(const Workspace &space, const std::string &program,
                   const Json &constraints) {
  const std::string build = GENERATE("-O0 ", "-O2 ") + program;
  captureParse(space, build);
  CHECK(space.fuzz(0, "--runs 20000")["points"][0]["constraints"] ==
        constraints);
  captureParse(space, build + " -DPLANTED=1");
  const Json summary = space.fuzz(1, "--runs 20000");
  REQUIRE(summary["findings"].size() == 1);
  CHECK(summary["findings"][0]["kind"] == "heap-buffer-overflow");
  return "out" / summary["findings"][0]["input"].get<Path>().parent_path();
}

} // namespace

TEST_CASE("a lone string is fuzzed in an allocation of its exact size") {
  const Workspace space("arguments");
  const Path finding = checkOverread(space, "string.c", {"string(text)"});
  const std::string text = space.read(finding / "arguments/text");
  CHECK_THAT(
      space.read(finding / "report.txt"),
      contains(fmt::format("0 bytes after {}-byte region", text.size() + 1)));
}

TEST_CASE("a buffer and its length are fuzzed on the stack") {
  const Workspace space("arguments");
  const Path finding =
      checkOverread(space, "on_stack.c", {"len(bytes) == length"});
  CHECK(space.read(finding / "arguments/bytes") ==
        space.read(finding / "input"));
}

TEST_CASE("a string and a buffer are fuzzed together") {
  const Workspace space("arguments");
  const Path finding =
      checkOverread(space, "two_inputs.c",
                    Json::array({"len(value) == valueSize", "string(key)"}));
  CHECK(space.read(finding / "arguments/value").starts_with('!'));
  CHECK(!space.read(finding / "arguments/key").empty());
}

TEST_CASE("an input and an output pair with the sizes after them in order") {
  const Workspace space("arguments");
  checkOverread(space, "sizes_last.c",
                {"len(source) == packedSize", "output(target)",
                 "len(target) == maxSize", "len(target) <= 4096"});
}

TEST_CASE("a size that is named after the output is not the input's") {
  const Workspace space("arguments");
  checkOverread(space, "output_size_first.c",
                {"string(key)", "output(out)", "len(out) == outSize",
                 "len(out) >= 6", "len(out) <= 4096"});
}

TEST_CASE("a wrong pairing by order alone is not a finding") {
  const Workspace space("arguments");
  captureParse(space, "-DoutSize=size output_size_first.c");
  CHECK_THAT(space.expect(0, "invivo-jit-fuzz image.ivi --runs 100 -o out").err,
             contains("the guess about 'key' may be wrong"));
}

TEST_CASE("an input does not outgrow an output that has no size") {
  const Workspace space("arguments");
  captureParse(space, "output_buffer.c");
  CHECK(space.fuzz(0)["points"][0]["constraints"] ==
        Json::array({"len(input) == length", "len(input) <= 5"}));
}

TEST_CASE("an input does not outgrow the type of its length") {
  const Workspace space("arguments");
  captureParse(space, "narrow_length.c");
  space.write("long", std::string(200, 'x'));
  CHECK_THAT(space.expect(0, "invivo replay image.ivi long").out,
             contains("the call returned"));
}

TEST_CASE("a wrong guess about a size is not a finding") {
  const Workspace space("arguments");
  captureParse(space, "fixed_width.c");
  CHECK_THAT(space.expect(2, "invivo-jit-fuzz image.ivi --runs 100 -o out").err,
             contains("guess may be wrong"));
  const Json summary = Json::parse(space.read("out/summary.json"));
  CHECK(summary["findings"].empty());
  CHECK(summary["doubtful"].size() == 1);
}

TEST_CASE("a point with nothing to fuzz is refused") {
  const Workspace space("arguments");
  captureParse(space, "no_bytes.c");
  CHECK_THAT(space.expect(2, "invivo-jit-fuzz image.ivi --runs 100 -o out").err,
             contains("choose a function that takes one"));
  CHECK(!space.exists("out"));
}

TEST_CASE("a library in a system header is fuzzed and its lines counted") {
  const Workspace space("arguments");
  space.expect(
      0, "invivo-cc -O2 header_library.c -o host\n"
         "invivo-capture -o image.ivi --point stbds_hash_string -- ./host");
  CHECK(space.fuzz(0)["coverage"]["lines_captured"] > 5);
}

TEST_CASE("each call is a seed, even one with no snapshot") {
  const Workspace space("capture");
  space.expect(7,
               "invivo-cc points.c -o host\n"
               "invivo-capture -o image.ivi --point countExternal -- ./host");
  space.fuzz(0, "--runs 1");
  CHECK(space.output("for f in out/corpus/countExternal/*; do cat $f; echo; "
                     "done | sort") ==
        "aabbccdd\nabcd\nfifth\nfourth\nthird\n");
}

TEST_CASE("only an explicit --max-len cuts a seed") {
  const Workspace space("arguments");
  captureParse(space, "long_seed.c");
  CHECK(space.fuzz(1)["findings"][0]["kind"] == "abort");
  CHECK(space.fuzz(0, "--runs 3000 --max-len 19999")["findings"].empty());
}

TEST_CASE("a corpus is read, whole and at any depth, and left as it was") {
  const Workspace space("arguments");
  captureParse(space, "hashed_word.c");
  space.write("-seeds/deep/er", std::string(9000, '.') + "s\"\\\xe9same");
  space.fuzz(0);
  space.fuzz(1, "--runs 3000 --corpus=-seeds");
  CHECK(space.output("find ./-seeds -type f") == "./-seeds/deep/er\n");
}

TEST_CASE("a dictionary gives the fuzzer its words") {
  const Workspace space("arguments");
  captureParse(space, "hashed_word.c");
  space.write("words",
              "# A comment\n\nopen@1=\"s\\\"\\\\\\xE9same\"\n\"other\"\n");
  space.fuzz(0);
  space.fuzz(1, "--runs 3000 --dict words");
}

TEST_CASE("comparisons and constants lead every tier to magic values") {
  Workspace space("arguments");
  const std::string program =
      GENERATE("magic_values.c", "magic_chain.c", "keyword_table.c");
  captureParse(space, "-O2 " + program);
  for (const char *tier : {"quick", "optimised", "both"}) {
    INFO(program << ' ' << tier);
    space.set("INVIVO_TIER", tier);
    CHECK(space.fuzz(1, "--runs 100000")["findings"][0]["kind"] == "abort");
  }
}

} // namespace invivo::test
