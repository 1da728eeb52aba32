#include "test/support/property.h"
#include "typesys/inputs/layout.h"

namespace invivo::test {
namespace {

using Strings = std::vector<std::string>;

Layout buffersNamed(const Strings &names) {
  Layout layout;
  for (const std::string &name : names)
    layout.push_back({.name = name});
  return layout;
}

Strings decode(const Layout &layout, const std::string &input,
               const Strings &captured) {
  std::vector<FieldValue> values;
  decodeInput(layout, input, captured, values);
  Strings fields;
  std::ranges::transform(values, layout, std::back_inserter(fields),
                         &FieldValue::toString);
  return fields;
}

} // namespace

TEST_CASE("the input of one buffer is exactly its bytes") {
  checkProperty([](const std::string &start, const std::string &end) {
    const std::string input = encodeInput({start, end});
    RC_ASSERT(decode(buffersNamed({"a"}), input, {"captured"}) ==
              Strings{input});
  });
}

TEST_CASE("fields come back as they were encoded") {
  checkProperty(
      [](const std::string &a, const std::string &b, const std::string &c) {
        RC_ASSERT(decode(buffersNamed({"a", "b", "c"}), encodeInput({a, b, c}),
                         Strings(3)) == (Strings{a, b, c}));
      });
}

TEST_CASE("stored inputs keep their meaning") {
  const Layout layout = buffersNamed({"a", "b"});
  CHECK(decode(layout, "one\xff<next>\xfetwo", {"A", "B"}) ==
        Strings{"one", "two"});
  CHECK(decode(layout, "one", {"A", "B"}) == Strings{"one", "B"});
}

TEST_CASE("any input gives a string within its bounds") {
  checkProperty([](const std::vector<char> &bytes, std::uint8_t least,
                   std::uint8_t more) {
    const Field field{.kind = Field::Kind::String,
                      .domain = {least, least + more}};
    const std::string text =
        decode({field}, {bytes.begin(), bytes.end()}, {""}).front();
    RC_ASSERT(text.size() >= least);
    RC_ASSERT(text.size() <= std::size_t{least} + more);
    RC_ASSERT(text.find('\0') == std::string::npos);
  });
}

TEST_CASE("a changed layout carries fields over by name") {
  checkProperty([](const std::string &a, const std::string &b) {
    const Layout to = buffersNamed({"new", "b", "a"});
    const Strings captured = {"kept", "", ""};
    const std::string input = reencodeInput(
        encodeInput({a, b}), buffersNamed({"a", "b"}), to, captured);
    RC_ASSERT(decode(to, input, captured) == (Strings{"kept", b, a}));
  });
}

} // namespace invivo::test
