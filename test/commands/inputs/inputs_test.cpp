// Fuzzing the content behind a path, a stream, a descriptor or standard input.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

struct Way {
  std::string point;
  /// Before the command, and before the host's last argument.
  std::string input;
  std::string arguments;
  std::string options;
  std::string constraint;
  std::string seed;
};

void capture(const Workspace &space, const Way &way, int planted) {
  space.write("text", "a text\n");
  space.expect(
      0,
      fmt::format("invivo-cc -DPLANTED={} reading_host.c reader.c -o host\n"
                  "{} invivo-capture -o image.ivi --point {} -- ./host {} {}\n"
                  "rm -f host text written",
                  planted, way.input, way.point, way.arguments, way.point));
}

void checkWay(const Way &way) {
  const Workspace space("inputs");
  INFO(way.input << way.arguments);
  capture(space, way, 1);
  const Json first = space.fuzz(0, "--runs 1 " + way.options);
  CHECK(first["points"][0]["constraints"] == Json{way.constraint});
  CHECK(space.output("cat out/corpus/*/*") == way.seed);

  const Json summary = space.fuzz(1, "--runs 3000 " + way.options);
  REQUIRE(summary["findings"].size() == 1);
  CHECK(summary["findings"][0]["kind"] == "global-buffer-overflow");
  CHECK(space.output("head -c1 out/findings/*/input") == "!");
  const std::string replay = "invivo replay image.ivi out/findings/*/input";
  space.expect(1, replay);
  // The plan holds the constraint, for another image too.
  capture(space, way, 1);
  space.expect(1, replay);
  capture(space, way, 0);
  space.expect(0, replay);
  CHECK(space.fuzz(0, "--runs 3000 " + way.options)["doubtful"].empty());
}

} // namespace

TEST_CASE("the file behind a path is fuzzed where it is read") {
  checkWay(
      {.point = "readPath", .constraint = "file(path)", .seed = "a text\n"});
}

TEST_CASE("a stream is fuzzed, with what stdio has buffered") {
  const std::string input = GENERATE("<text", "cat text |");
  checkWay({"readStream", input, "", "", "stream(stream)", "text\n"});
}

TEST_CASE("a byte that was pushed back is part of the stream") {
  checkWay(
      {"readStream", "cat text |", "unget", "", "stream(stream)", "utext\n"});
}

TEST_CASE("a descriptor is fuzzed from its position") {
  const std::string input = GENERATE("<text", "cat text |");
  checkWay({"readDescriptor", input, "", "", "stream(fd)", "text\n"});
}

TEST_CASE("standard input is fuzzed on request") {
  checkWay({"prompt", "cat text |", "", "--constraint 'stream(0)'", "stream(0)",
            "text\n"});
}

TEST_CASE("a constraint overrules inference, and a wrong one is explained") {
  const Workspace space("inputs");
  capture(space, {.point = "readPath"}, 0);
  // The library asserts that its mode is valid.
  CHECK(
      space.fuzz(1, "--runs 1 --constraint ' string( $2 ) '")["points"][0]
                                                             ["constraints"] ==
      Json{"string(mode)"});
  const auto refusal = [&](const std::string &constraints) {
    return space
        .expect(2, "invivo-jit-fuzz image.ivi --runs 1 --constraint " +
                       constraints)
        .err;
  };
  CHECK_THAT(refusal("'file path'"), contains("write file(PATH)"));
  CHECK_THAT(refusal("'file(pth)'"), contains("choose from: path, mode"));
  CHECK_THAT(refusal("'stream(path)'"), contains("needs a FILE *"));
  CHECK_THAT(refusal("'file(mode)'"),
             contains("nothing to read for file(mode)"));
  CHECK_THAT(refusal("'file(path)' --constraint 'string($1)'"),
             contains("different things of 'path'"));
}

} // namespace invivo::test
