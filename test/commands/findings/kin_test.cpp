// One bug is one finding, and two are two.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

Json findingsWith(const Workspace &space, int planted, const std::string &build,
                  const std::string &options = "") {
  INFO(build << " with PLANTED=" << planted);
  space.capture(fmt::format("-O1 -DPLANTED={} {}", planted, build));
  for (const char *seed :
       {"!", "!!!!", "!!!!!!", "####", "12345678", "123456789012",
        "n[12345678]....", "n[123456789012]....", "v[123456789012]...."})
    space.write(std::string("seeds/") + seed, seed);
  const Json summary =
      space.fuzz(planted == 0 ? 0 : 1, "--runs 100 --corpus seeds " + options);
  CHECK(summary["doubtful"] == Json::array());
  return summary["findings"];
}

} // namespace

TEST_CASE("one bug that shows at several places is one finding") {
  const Workspace space("judge");
  const auto &[file, options] = GENERATE(table<std::string, std::string>(
      {{"copy_and_end.c", ""},
       {"-DIN_HELPER copy_and_end.c", ""},
       {"middle_field.c", ""},
       {"unterminated.c", ""},
       {"cursor.c", ""},
       {"two_entries.c", ""},
       {"error_exits.c", ""},
       {"failed_growth.c", "--fail-allocations"}}));
  findingsWith(space, 0, file, options);
  CHECK(findingsWith(space, 1, file, options).size() == 1);
}

TEST_CASE("two bugs that are much alike are two findings") {
  const Workspace space("judge");
  CHECK(findingsWith(
            space, 2,
            GENERATE("-O0 error_exits.c", "middle_field.c", "unterminated.c"))
            .size() == 2);
}

TEST_CASE("overloads are told apart") {
  const Workspace space("judge");
  findingsWith(space, 0, "overloads.cpp");
  CHECK(findingsWith(space, 1, "overloads.cpp").size() == 2);
}

TEST_CASE("_FORTIFY_SOURCE changes no ID") {
  const Workspace space("judge");
  findingsWith(space, 0, "-D_FORTIFY_SOURCE=2 fortified.c");
  const Values ids = each(findingsWith(space, 1, "fortified.c"), "id");
  CHECK(ids.size() == 2);
  CHECK(each(findingsWith(space, 1, "-D_FORTIFY_SOURCE=2 fortified.c"), "id") ==
        ids);
}

} // namespace invivo::test
