// invivo replay --gdb, with the real gdb.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <regex>

namespace invivo::test {
namespace {

/// What gdb says, up to its stop and to these commands.
std::string debug(const Workspace &space, const std::string &input,
                  const std::string &commands) {
  space.write("commands", commands);
  const Outcome outcome = space.expect(
      1,
      "HOME=$PWD COLUMNS=400 DEBUGINFOD_URLS= invivo replay --gdb image.ivi " +
          input + " <commands");
  CHECK_THAT(outcome.out + outcome.err, !contains("Program received signal"));
  return outcome.out.substr(outcome.out.find("SUMMARY: "));
}

bool matches(const std::string &text, const std::string &pattern) {
  return std::regex_search(text, std::regex(pattern));
}

} // namespace

TEST_CASE("gdb stops at the fault, with variables and every caller") {
  const Workspace space("debugger");
  const bool keepsProgram = GENERATE(true, false);
  space.write("trigger", "!42");
  space.expect(0, "invivo-cc -g -c host.c\n"
                  "invivo-c++ -O2 -DPLANTED=1 sorting.cpp host.o -o host\n"
                  "invivo-capture -o image.ivi --point target -- ./host");
  if (!keepsProgram)
    space.expect(0, "invivo-cc -O2 host.c plain.c -o host");
  const std::string said =
      debug(space, "trigger",
            "info locals\nprint *table\nprint comparisons\nframe function "
            "target\nprint data[1]\n");
  INFO(said);
  CHECK(matches(
      said,
      R"(#0 .*compare \(first=0x\w+, second=0x\w+\) at .*sorting.cpp:\d+)"));
  CHECK_THAT(said, contains("return table->ranks[index]"));
  CHECK_THAT(said, contains("index = 4\n"));
  CHECK_THAT(said, contains("= {ranks = {7, 8, 9, 10}}"));
  CHECK_THAT(said, contains("$2 = 101\n"));
  CHECK(matches(
      said, R"(#\d+ .*qsort[^\n]*\n(.*\n)*#\d+ .* target \(data=0x\w+ "!42)"));
  CHECK_THAT(said, contains("$3 = 52 '4'"));
  CHECK(matches(said, keepsProgram ? R"(#\d+ .* in main \(\) at .*host.c:9)"
                                   : R"(#\d+ .* in main \(\)\n#\d+)"));
}

TEST_CASE("gdb stops at the line of every sort of fault") {
  const Workspace space("bugs");
  space.expect(
      0, "invivo-cc -O2 -DPLANTED=1 points.c memory.c control.c leaks.c "
         "calls_all.c -o host\n"
         "invivo-capture -o image.ivi --point parseBuffer --calls 1 -- ./host");
  for (const auto &[input, line] : {std::pair{"H!", "/* double-free */"},
                                    {"P!", "/* segv */"},
                                    {"R!", "/* abort */"},
                                    {"X!", "/* leak */"}}) {
    space.write("trigger", input);
    CHECK_THAT(debug(space, "trigger", "print amount\n"),
               contains(line) && contains("$1 = 1\n"));
  }
  space.write("trigger", "fine");
  CHECK_THAT(space.expect(0, "invivo replay --gdb image.ivi trigger").err,
             contains("no fault to stop at"));
  CHECK_THAT(
      space.expect(2, "invivo replay --gdb image.ivi trigger trigger").err,
      contains("takes one input"));
  CHECK_THAT(
      space.expect(2, "PATH=$BUILD/bin invivo replay --gdb image.ivi trigger")
          .err,
      contains("not in PATH"));
}

} // namespace invivo::test
