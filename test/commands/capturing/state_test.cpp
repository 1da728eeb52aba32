// Every execution starts from the captured state. The programs abort on state
// that an earlier call has changed.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <set>

namespace invivo::test {
namespace {

std::set<std::string> abortingFunctions(const Json &summary) {
  std::set<std::string> functions;
  for (const auto *list : {"findings", "doubtful"})
    for (const Json &finding : summary[list])
      functions.insert(finding["function"]);
  return functions;
}

void checkRestoredAt(const std::string &level, const std::string &program,
                     int runs) {
  const Workspace space("state");
  space.write("seeds/cut", "?");
  space.write("seeds/twice", "!!");
  const std::string options = fmt::format("--corpus seeds --runs {}", runs);
  const std::string build = " -c target.c -o target.o";

  space.expect(0, "invivo-cc " + level + build);
  space.capture(fmt::format("{} {} target.o -lm", level, program));
  CHECK(abortingFunctions(space.fuzz(1, options)) ==
        std::set<std::string>{"target"});

  // The program does notice a leak.
  space.expect(0, "invivo-cc -DPLANTED=1 " + level + build);
  space.capture(fmt::format("{} {} target.o -lm", level, program));
  CHECK(abortingFunctions(space.fuzz(1, options)) ==
        std::set<std::string>{"checkAndChange", "target"});
}

void checkRestored(const std::string &program) {
  checkRestoredAt(GENERATE("-O0", "-O2"), program, 2000);
}

} // namespace

TEST_CASE("globals are restored") { checkRestored("global.c"); }
TEST_CASE("a local static is constructed anew") {
  checkRestored("local_static.cpp");
}
TEST_CASE("the heap's content is restored") { checkRestored("heap_content.c"); }
TEST_CASE("frees and allocations are undone") {
  checkRestored("heap_blocks.c");
}
TEST_CASE("large new blocks are as new") { checkRestored("large_blocks.c"); }
TEST_CASE("thousands of scattered pages are restored") {
  checkRestoredAt("-O2", "scattered_pages.c", 8);
}
TEST_CASE("thread-locals are restored") { checkRestored("thread_local.c"); }
TEST_CASE("errno is restored") { checkRestored("errno.c"); }
TEST_CASE("the floating-point mode is restored") {
  checkRestored("floating_point.c");
}
TEST_CASE("the C library's own state is restored") {
  checkRestored("c_library.c");
}
TEST_CASE("a shared mapping is restored") { checkRestored("shared_mapping.c"); }

} // namespace invivo::test
