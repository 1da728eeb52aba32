// Finding the points, `invivo points`, and `invivo run`.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

using Names = std::vector<std::string>;

const std::string runReader =
    "invivo run --runs 30000 --seed 1 -o out --json -- ./host input.txt";

Names functionsOf(const Json &points) {
  Names names;
  for (const Json &point : points)
    names.push_back(point["function"]);
  return names;
}

Json pointsOf(const Workspace &space, const std::string &file) {
  return Json::parse(space.output("invivo points --json " + file))["points"];
}

} // namespace

TEST_CASE("the outermost function that takes outside data ranks first") {
  const Workspace space("discovery");
  space.expect(
      0,
      GENERATE(as<std::string>(), "invivo-cc -g records.c reader.c -o host",
               "invivo-cc -O2 -flto records.c reader.c -o host",
               "invivo-cc -O2 -s -shared -fPIC records.c -o librecords.so\n"
               "clang -O2 reader.c ./librecords.so -o host") +
          "\ninvivo-capture -o image.ivi --exclude main -- ./host input.txt");
  const Json points = pointsOf(space, "image.ivi");
  CHECK(functionsOf(points) ==
        Names{"recordsLoad", "recordsParseHeader", "recordsSetName"});
  CHECK(points[0]["constraints"] == Json::array({"file(path)"}));
  CHECK(points[1]["origin"] == "the file 'input.txt'");
  CHECK(points[0]["memory_operations"] > points[1]["memory_operations"]);
}

TEST_CASE("a literal is not outside data, even where the input has its text") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc -O2 records.c lookup.c -o host\n"
                  "invivo-capture -o image.ivi -- ./host input.txt");
  const Json last = pointsOf(space, "image.ivi").back();
  CHECK(last["function"] == "recordsSetName");
  CHECK(last["origin"].get<std::string>().empty());
}

TEST_CASE("what main calls last, with no frame of its own, is an entry") {
  const Workspace space("discovery");
  space.expect(
      0, GENERATE(as<std::string>(), "invivo-cc -O2 records.c lookup.c -o host",
                  "invivo-cc -O2 -shared -fPIC records.c -o librecords.so\n"
                  "clang -O2 lookup.c ./librecords.so -o host") +
             "\ninvivo-capture -o image.ivi -- ./host");
  CHECK_THAT(space.output("invivo points image.ivi"),
             contains("It is called from outside its library"));
}

TEST_CASE("invivo run gains lines, and an inner function's needs are no bug") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc -O2 records.c reader.c -o host");
  const Outcome outcome = space.expect(0, runReader);
  CHECK_THAT(outcome.err, contains("2 lines\n"));
  const Json summary = Json::parse(outcome.out);
  const Json &lines = summary["coverage"];
  CHECK(lines["lines_captured"] < lines["lines_fuzzed"]);
  CHECK(lines["lines_fuzzed"] <= lines["lines_total"]);
  CHECK(summary["executions"] == 30000);
  CHECK(summary["doubtful"][0]["rule"] == "inner-function");
  space.expect(0, "invivo replay out/image.ivi out/doubtful/*/input");
  // Its user says that it has to take any data, and then its header does.
  space.expect(1, "invivo-jit-fuzz out/image.ivi --point recordsParseHeader "
                  "--constraint 'len(bytes) == size' --runs 3000 --seed 1");
  space.expect(
      0, "rm -r out; invivo-cc -O2 -DOFFERS_HEADER records.c reader.c -o host");
  CHECK(Json::parse(space.expect(1, runReader).out)["findings"][0]["point"] ==
        "recordsParseHeader");
}

TEST_CASE(
    "the captured run's lines do not depend on the point that is fuzzed") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc -O2 records.c reader.c -o host\n"
                  "invivo-capture -o image.ivi -- ./host input.txt");
  const auto linesWith = [&](const std::string &point) {
    return space.fuzz(0, "--runs 1 --point " +
                             point)["coverage"]["lines_captured"];
  };
  CHECK(linesWith("recordsLoad") == linesWith("recordsSetName"));
}

TEST_CASE("invivo run finds a bug with no option, and it replays") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 records.c reader.c -o host");
  const Json findings = Json::parse(space.expect(1, runReader).out)["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["proof"] == "input");
  CHECK(findings[0]["function"] == "recordsParseHeader");
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
}

TEST_CASE("a helper is a point where nothing further out takes data") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc hidden_input.c starter.c -o host");
  const Json summary = Json::parse(space.expect(0, runReader).out);
  CHECK(functionsOf(summary["points"]) ==
        Names{"main of host", "scanSettings", "auto"});
}

TEST_CASE("what invivo points prints works as it stands") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc -O2 records.c reader.c -o host\n"
                  "invivo-capture -o image.ivi -- ./host input.txt\n"
                  "invivo points image.ivi >image.toml\n"
                  "strip host; invivo points host >host.toml");
  CHECK_THAT(space.read("image.toml"),
             contains("  # Evidence: it names a file that is read, and reaches "
                      "fopen.\n  \"file(path)\",\n"));
  CHECK(space.fuzz(0, "--runs 3000 --config image.toml")["points"] ==
        space.fuzz(0, "--runs 3000 --no-synthesize")["points"]);
  CHECK(functionsOf(pointsOf(space, "host")).front() == "recordsLoad");
  space.expect(0, "invivo-capture -o image.ivi --config host.toml -- ./host "
                  "input.txt");
  CHECK(space.inspect()["snapshots"].size() == 3);
}

TEST_CASE("operators and overloads get names that a configuration takes") {
  const Workspace space("discovery");
  space.expect(0, "invivo-c++ overloads.cpp -o host\n"
                  "invivo-capture -o image.ivi -- ./host\n"
                  "invivo points image.ivi >points.toml\n"
                  "invivo-capture -o again.ivi --config points.toml -- ./host");
  CHECK_THAT(functionsOf(pointsOf(space, "again.ivi")),
             Catch::Matchers::UnorderedEquals(
                 Names{"Lexer::operator()", "Lexer::feed(char const*)",
                       "Lexer::feed(char const*, int)"}));
  CHECK_THAT(space.output("invivo-jit-fuzz again.ivi --runs 30 --seed 1"),
             contains("  Lexer::feed(char const*, int) (len(bytes) == size)"));
}

TEST_CASE("with no point to be found, each command says what to do") {
  const Workspace space("discovery");
  space.expect(0, "invivo-cc hidden_input.c starter.c -o host; rm input.txt");
  CHECK_THAT(space.expect(125, "invivo-capture -- ./host").err,
             contains("no point was discovered"));
  CHECK_THAT(space.expect(2, "invivo run -- ./host").err, contains("--point"));
  CHECK_THAT(space.expect(2, "invivo points host").err,
             contains("write a configuration"));
  CHECK_THAT(space.expect(2, "invivo points /bin/sh").err,
             contains("holds no code from invivo-cc"));
}

TEST_CASE("invivo run refuses bad options before the host runs") {
  const Workspace space;
  for (const char *option : {"--constraint 'a b'", "--config none.toml",
                             "--corpus none", "-o /dev/null/out"})
    space.expect(2, fmt::format("invivo run {} -- touch ran", option));
  CHECK(!space.exists("ran"));
}

} // namespace invivo::test
