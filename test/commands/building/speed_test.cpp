// What an execution costs, counted so that a regression shows without a clock.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// Traps count too, as each returns through a call.
double systemCallsPerExecution(const std::string &program) {
  const Workspace space("speed");
  space.capture("-O2 " + program);
  const auto countFor = [&](int runs) {
    // Only the workers: the supervisor's calls follow the clock. Reading the
    // clock is a call on some machines.
    return std::stod(space.output(fmt::format(
        "rm -rf out calls.*\n"
        "strace -ff -qq -e 'trace=!clock_gettime,gettimeofday' -o calls "
        "invivo-jit-fuzz image.ivi --until return --runs {} --seed 1 -o out "
        ">&2\n"
        "cat $(grep -l '^execve.*invivo-worker' calls.*) | wc -l",
        runs)));
  };
  space.fuzz(0, "--until return --runs 1");
  return (countFor(5000) - countFor(1000)) / 4000;
}

} // namespace

TEST_CASE("an execution makes no system call") {
  const std::string program = GENERATE("allocates.c", "common_calls.c");
  INFO(program);
  CHECK(systemCallsPerExecution(program) < 0.1);
}

TEST_CASE("optimised code counts edges in the form that can be retired") {
  const Workspace space;
  space.capture("plain.c");
  space.fuzz(0, "--runs 10");
  space.expect(0,
               R"(LC_ALL=C grep -qaP '\x80\x05\0{4}\x01' "$INVIVO_CACHE"/*)");
}

TEST_CASE("a rare system call of the program's costs one trap") {
  // The signal and the return from it.
  const double calls = systemCallsPerExecution("rare_call.c");
  CHECK(calls > 1.9);
  CHECK(calls < 2.2);
}

} // namespace invivo::test
