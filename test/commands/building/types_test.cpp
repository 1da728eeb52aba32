// Types beyond bytes. signatures_test.cpp covers the calling convention.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("the standard containers are fuzzed, in a member function") {
  const Workspace space("types");
  const std::string type =
      GENERATE("std::string", "const std::vector<char> &", "std::string_view",
               "std::span<const char>");
  for (const int planted : {0, 1}) {
    space.expect(0, fmt::format("invivo-c++ -std=c++20 -DPLANTED={} "
                                "-DCONTAINER='{}' containers.cpp -o host\n"
                                "invivo-capture -o image.ivi --point "
                                "Reader::parse -- ./host",
                                planted, type));
    const Json summary = space.fuzz(planted, "--runs 10000 --until return");
    CHECK(summary["points"][0]["fuzz"] == Json::array({"input"}));
    CHECK(summary["doubtful"].empty());
  }
  CHECK(space.output("head -c1 out/findings/*/input") == "!");
}

TEST_CASE("what is not modelled keeps the host's value, and is named") {
  const Workspace space("types");
  space.expect(0, "invivo-cc unmodelled.c -o host\n"
                  "invivo-capture -o image.ivi --point parse -- ./host");
  space.fuzz(0);
  const Json arguments = space.inspect()["snapshots"][0]["arguments"];
  CHECK(arguments[0]["not_modelled"] == "a pointer to an incomplete type");
  CHECK(arguments[1]["not_modelled"] == "a pointer to a function");
  CHECK(arguments[2]["not_modelled"] == "a union");
  space.write("mine.toml", "[[point]]\nfunction = 'parse'\nfuzz = ['value']\n");
  CHECK_THAT(
      space.expect(2, "invivo-jit-fuzz image.ivi --config mine.toml").err,
      contains("mine.toml:3: 'value': 'value' is a union"));
}

} // namespace invivo::test
