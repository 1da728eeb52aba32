// What a host has done too is no reason to doubt a synthesized call.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {

TEST_CASE("a host's call settles what would be doubted without it") {
  const Workspace space("precedents");
  const auto [library, calls, rule] =
      GENERATE(table<std::string, std::string, std::string>(
          {{"value.c", "VALUE", "unchecked-number"},
           {"null_pointer.c", "NULL_POINTER", "null-argument"},
           {"pairing.c", "PAIRING", "object-pairing"},
           {"after_failure.c", "AFTER_FAILURE", "ignored-failure"},
           {"after_reset.c", "AFTER_RESET", "call-order"}}));
  INFO(library);
  // The point is named so that the host's own calls are not fuzzed.
  const auto fuzz = [&, library = library](const std::string &flags,
                                           int status) {
    space.expect(0, fmt::format("invivo-cc -O1 {} pad.c {} calls.c -o host\n"
                                "invivo-capture -o image.ivi --point padNew "
                                "--point main -- ./host",
                                flags, library));
    return space.fuzz(status, "--runs 20000 --synthesize auto");
  };
  fuzz("-D" + calls, 0);
  CHECK(each(fuzz("-DPLANTED=1", 0)["doubtful"], "rule").contains(rule));
  const Json findings = fuzz("-DPLANTED=1 -D" + calls, 1)["findings"];
  CHECK(placesOf(findings) == markedIn(space, library));
  CHECK(findings[0]["synthesized"] == true);
  space.expect(1, "invivo replay image.ivi out/findings/*/input");
}

} // namespace invivo::test
