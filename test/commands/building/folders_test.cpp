// The build's own rules on which folder may use which.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("the build refuses an include that runs against the folders' order") {
  const Workspace space;
  space.write("rules", "low\nhigh low\n");
  space.write("high/one.cpp", "#include \"low/two.h\"\n");
  space.write("low/two.h", "#include <string>\n");
  const std::string check =
      "cmake -DRULES=rules -P \"$SOURCE\"/tools/cmake/check_includes.cmake";
  space.expect(0, check);
  space.write("low/two.h", "#include \"high/one.h\"\n");
  CHECK_THAT(space.expect(1, check).err,
             contains("low/two.h includes a header of high"));
}

} // namespace invivo::test
