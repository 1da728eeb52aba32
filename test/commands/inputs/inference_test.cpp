// What is inferred of a named point, and that wrong guesses are no findings.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

void captureOptimised(const Workspace &space, const std::string &build) {
  space.expect(0, (build.ends_with(".cpp") ? "invivo-c++ -std=c++20 -O2 "
                                           : "invivo-cc -O2 ") +
                      build +
                      " -o host\n"
                      "invivo-capture -o image.ivi --point parse -- ./host");
}

void checkShape(const std::string &program,
                const std::vector<std::string> &constraints) {
  const Workspace space("inference");
  captureOptimised(space, program);
  const Json twin = space.fuzz(0, "--runs 20000");
  CHECK(twin["doubtful"].empty());
  CHECK(Json::parse(space.output(
            "invivo points --json image.ivi"))["points"][0]["constraints"] ==
        Json(constraints));
  captureOptimised(space, program + " -DPLANTED=1");
  const Json findings = space.fuzz(1, "--runs 60000")["findings"];
  REQUIRE(findings.size() == 1);
  CHECK_THAT(findings[0]["kind"], contains("buffer-overflow"));
  space.expect(1, "invivo replay image.ivi out/findings/*/input");
}

} // namespace

TEST_CASE("a length before its buffer is inferred") {
  checkShape("length_first.c", {"len(bytes) == amount"});
}

TEST_CASE("a count of elements is inferred") {
  checkShape("elements.c", {"len(values) == n"});
}

TEST_CASE("a count of the bytes of wider elements is inferred") {
  checkShape("bytes_of_elements.c", {"size(samples) == size"});
}

TEST_CASE("an output whose capacity is passed by pointer is inferred") {
  checkShape("counted_output.c", {"len(text) == size", "output(points)",
                                  "len(points) == *outLength"});
}

TEST_CASE("a length that may stand for a string is never 0") {
  checkShape("zero_means_string.c", {"len(text) == length", "len(text) > 0"});
}

TEST_CASE("a format that is kept for later keeps its value") {
  checkShape("kept_format.c", {"string(text)"});
}
TEST_CASE("a format before a va_list keeps its value") {
  checkShape("format_with_list.c", {"string(text)"});
}

TEST_CASE("a begin and an end are inferred") {
  checkShape("begin_end.c", {"end(begin) == end"});
}

TEST_CASE("a pair in a struct is inferred") {
  checkShape("pair_in_struct.c", {"len(slice->data) == slice->size"});
}

TEST_CASE("a pair in a struct that is passed by value is inferred") {
  checkShape("pair_by_value.c", {"len(slice.data) == slice.size"});
}

TEST_CASE("a string in a struct keeps its terminator and its capacity") {
  checkShape("string_in_struct.c",
             {"string(line->text)", "len(line->text) == line->length",
              "size(line->text) == line->room"});
}

TEST_CASE("a wide string is inferred") {
  checkShape("wide_string.c", {"string(text)"});
}

TEST_CASE("a fixed size is inferred") {
  checkShape("fixed_size.c", {"len(block) == 8"});
}

TEST_CASE("an output's capacity is inferred, and fuzzed") {
  checkShape("capacity.c", {"output(out)", "len(out) == capacity"});
}

TEST_CASE("an index before an output is not taken for another size of it") {
  checkShape("index_before_output.c", {"output(out)", "len(out) == capacity"});
}

TEST_CASE("a length that is passed by pointer is inferred") {
  checkShape("length_by_pointer.c", {"len(data) == *length"});
}

TEST_CASE("a stream's cursors and lengths, all by pointer, are inferred") {
  checkShape("stream_by_pointers.c",
             {"len(*nextIn) == *availableIn", "output(*nextOut)",
              "len(*nextOut) == *availableOut"});
}

TEST_CASE("an enum takes its enumerators, and flags the bits that are tested") {
  checkShape("enum_and_flags.c", {"len(data) == size", "flags(flags, 0x42)"});
}

TEST_CASE("pointers into one object keep their values, or move together") {
  const Workspace space("inference");
  captureOptimised(space, "cursor.c");
  CHECK(space.inspect()["snapshots"][0].contains("not_fuzzed"));
  CHECK(space.fuzz(
            0, "--runs 5000 --constraint 'len(data) == size'")["points"][0]
                                                              ["constraints"] ==
        Json::array({"len(data) == size", "len(data) >= 3"}));
}

TEST_CASE("a guess that fails on a trivial change is withdrawn") {
  const Workspace space("inference");
  captureOptimised(space, "owning_flag.c");
  const Json summary = space.fuzz(0);
  CHECK(summary["points"][0]["fuzz"] == Json::array({"data"}));
  REQUIRE(summary["doubtful"].size() == 1);
  CHECK_THAT(summary["doubtful"][0]["reason"], contains("'takesOwnership'"));
  space.expect(0, "invivo replay image.ivi out/doubtful/*/input");
  space.expect(0, "invivo points image.ivi >points.toml");
  CHECK(space.fuzz(0, "--runs 3000 --config points.toml")["points"] ==
        summary["points"]);
}

TEST_CASE("a second size, a terminator and dimensions are kept to") {
  const Workspace space("inference");
  const auto &[program, constraint] = GENERATE(table<std::string, std::string>(
      {{"length_and_capacity.c", "len(text) == capacity"},
       {"terminated_buffer.c", "string(text)"},
       {"dimensions.cpp", "len(pixels) == 16"}}));
  captureOptimised(space, program);
  const Json summary = space.fuzz(0, "--runs 20000");
  CHECK(summary["doubtful"].empty());
  CHECK_THAT(summary["points"][0]["constraints"].dump(), contains(constraint));
}

TEST_CASE("what breaks a contract that no type shows is doubtful") {
  const Workspace space("inference");
  const auto &[build, rule] = GENERATE(table<std::string, std::string>(
      {{"larger_units.c", "refuted-guess"},
       {"sized_by_host.c", "unsized-argument"},
       {"precondition.c", "precondition"},
       {"precondition.c -DREQUIRED=size==5", "precondition"},
       {"unchecked_option.c", "option-value"}}));
  captureOptimised(space, build);
  const Json summary = space.fuzz(0, "--runs 20000");
  REQUIRE_FALSE(summary["doubtful"].empty());
  for (const Json &crash : summary["doubtful"])
    CHECK(crash["rule"] == rule);
  space.expect(0, "invivo replay image.ivi out/doubtful/*/input");
}

TEST_CASE("a constraint leaves the inferred length and limits in place") {
  const Workspace space("arguments");
  captureOptimised(space, "output_buffer.c");
  CHECK(space.fuzz(0,
                   "--runs 3000 --constraint 'string(input)'")["points"][0]
                                                              ["constraints"] ==
        Json::array(
            {"string(input)", "len(input) == length", "len(input) <= 5"}));
}

TEST_CASE("an abort that needs a guessed option is doubtful") {
  const Workspace space("inference");
  captureOptimised(space, "lifted_limit.c");
  CHECK_THAT(space.fuzz(0, "--runs 20000")["doubtful"][0]["reason"],
             contains("another value of 'options'"));
  space.write("mine.toml",
              "[[point]]\nfunction = 'parse'\nfuzz = ['data', 'options']\n");
  space.fuzz(1, "--runs 20000 --config mine.toml");
  captureOptimised(space, "lifted_limit.c -DPLANTED=1");
  CHECK(space.fuzz(1, "--runs 20000")["doubtful"].empty());
}

} // namespace invivo::test
