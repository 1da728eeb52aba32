#include "test/support/property.h"
#include "typesys/inputs/difference.h"
#include "typesys/inputs/minimiser.h"

namespace invivo::test {
namespace {

/// Few letters, so that stretches repeat.
std::string anyText() {
  return *rc::gen::container<std::string>(rc::gen::element('a', 'b', 'c'));
}

} // namespace

TEST_CASE("hunks turn one text into the other") {
  checkProperty([] {
    const std::string original = anyText();
    const std::string changed = anyText();
    RC_ASSERT(applyHunks(original, findHunks(original, changed)) == changed);
    RC_ASSERT(findHunks(original, original).empty());
  });
  const auto hunks = findHunks("one two three four", "one, two three for");
  REQUIRE(hunks.size() == 2);
  CHECK(hunks[0].inserted == ",");
  CHECK(hunks[1].removed == 1);
}

TEST_CASE("minimising leaves what the fault needs and nothing else") {
  const Layout layout = {{.name = "data"}};
  checkProperty([&] {
    const std::vector<std::string> captured = {anyText()};
    const std::string found = anyText() + '<' + anyText() + '>' + anyText();
    const Minimiser minimiser{layout, captured,
                              [](const std::string &input) {
                                return input.find('>', input.find('<')) !=
                                       std::string::npos;
                              },
                              [] { return false; }};
    RC_ASSERT(minimiser.smallest(found) == "<>");
    const std::string nearest = minimiser.nearest(found);
    RC_ASSERT(minimiser.recurs(nearest));
    // Two hunks of one byte each, which change the length.
    RC_ASSERT(minimiser.distance(nearest) <= 6U);
  });
}

} // namespace invivo::test
