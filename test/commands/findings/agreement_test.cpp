// Each planted bug runs under the real AddressSanitizer and under invivo, and
// they name the same kind and line. Both pass its twin.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <regex>

namespace invivo::test {
namespace {

/// The kind, and the line of the innermost frame in the program; or "clean".
std::string verdictOfSanitizer(const Workspace &space,
                               const std::string &program,
                               const std::string &build,
                               const std::string &input) {
  space.expect(
      0, "clang -g -fsanitize=address -c input_host.c\n" +
             std::string(program.ends_with(".cpp") ? "clang++" : "clang") +
             " -g -fsanitize=address -fuse-ld=lld input_host.o -o real " +
             build);
  const Outcome outcome = space.run(fmt::format(
      "ASAN_OPTIONS=detect_leaks=0:handle_abort=1 ./real '{}'", input));
  INFO(outcome.err);
  if (outcome.status == 0)
    return "clean";
  std::smatch kind;
  std::smatch line;
  REQUIRE(std::regex_search(outcome.err, kind,
                            std::regex(R"(SUMMARY: AddressSanitizer: (\S+))")));
  REQUIRE(std::regex_search(
      outcome.err, line,
      std::regex(R"(#\d+ .*/invivo-\w+/)" + program + R"(:(\d+))")));
  // Our names for signals.
  const std::map<std::string, std::string> renamed = {
      {"SEGV", "segv"}, {"FPE", "fpe"}, {"ABRT", "abort"}};
  return fmt::format(
      "{} {}", renamed.contains(kind[1]) ? renamed.at(kind[1]) : kind.str(1),
      line.str(1));
}

std::string verdictOfInvivo(const Workspace &space, const std::string &tier) {
  const Outcome outcome =
      space.run("INVIVO_TIER=" + tier +
                " invivo replay --json --until return image.ivi trigger");
  INFO(outcome.out << outcome.err);
  const Json replayed = Json::parse(outcome.out)["replays"][0];
  REQUIRE_FALSE(replayed.contains("doubtful"));
  if (!replayed.contains("finding"))
    return "clean";
  return fmt::format("{} {}", replayed["finding"]["kind"].get<std::string>(),
                     replayed["finding"]["line"].get<int>());
}

void checkAgreement(const std::string &program, const std::string &options = "",
                    const std::string &input = "!!!!!!!!!") {
  const Workspace space("faults");
  for (const int planted : {1, 0}) {
    const std::string build =
        fmt::format("-DPLANTED={} {} {}", planted, options, program);
    INFO(build);
    const std::string expected =
        verdictOfSanitizer(space, program, build, input);
    REQUIRE((expected == "clean") == (planted == 0));
    space.capture(build);
    space.write("trigger", input);
    CHECK(verdictOfInvivo(space, "optimised") == expected);
    CHECK(verdictOfInvivo(space, "quick") == expected);
  }
}

} // namespace

TEST_CASE("AddressSanitizer agrees on heap blocks") {
  checkAgreement(GENERATE(
      "argument_overread.c", "heap_overflow_old.c", "heap_overflow_new.c",
      "heap_underflow_old.c", "callback_overflow.c", "computed_goto_overflow.c",
      "use_after_free_before.c", "use_after_free_old.c", "use_after_free_new.c",
      "use_after_realloc.c", "double_free_old.c", "double_free_new.c",
      "bad_free_old.c", "bad_free_new.c", "bad_free_global.c"));
}

TEST_CASE("AddressSanitizer agrees on locals and globals") {
  checkAgreement(GENERATE("local_overflow.c", "local_underflow.c",
                          "variable_array_overflow.c", "use_after_return.c",
                          "use_after_return_array.c", "thread_overflow.c",
                          "global_overflow.c"));
}

TEST_CASE("AddressSanitizer agrees on memory and string functions") {
  checkAgreement(
      GENERATE("memcpy_overflow.c", "memcpy_overlap.c", "memmove_overflow.c",
               "memset_overflow.c", "negative_size.c", "memcmp_overread.c",
               "memchr_overread.c", "strlen_overread.c", "strcpy_overflow.c",
               "strcpy_overlap.c", "strcat_overlap.c", "strncpy_overflow.c",
               "strncat_overflow.c", "strdup_after_free.c", "strtol_overread.c",
               "wcslen_overread.c"));
}

TEST_CASE("AddressSanitizer agrees on stdio and printf") {
  checkAgreement(GENERATE("sprintf_overflow.c", "snprintf_overflow.c",
                          "printf_overread.c", "fprintf_after_free.c",
                          "sscanf_overflow.c", "puts_overread.c",
                          "fgets_overflow.c", "fread_overflow.c",
                          "fwrite_overread.c", "read_overflow.c"));
}

TEST_CASE("AddressSanitizer agrees on C++") {
  checkAgreement(GENERATE("vector_overflow.cpp", "use_after_delete.cpp",
                          "dangling_string.cpp", "new_then_free.cpp",
                          "old_new_then_free.cpp", "malloc_then_delete.cpp",
                          "array_then_delete.cpp", "delete_as_base.cpp"));
}

TEST_CASE("AddressSanitizer agrees on manual poisoning") {
  checkAgreement(GENERATE("pool_old.c", "pool_new.c"),
                 "-D__SANITIZE_ADDRESS__");
}

TEST_CASE("AddressSanitizer agrees on signals") {
  checkAgreement(GENERATE("null_pointer.c", "write_to_constant.c",
                          "division_by_zero.c", "abort.c", "assertion.c"));
}

} // namespace invivo::test
