#include "test/support/property.h"
#include "typesys/inputs/mutator.h"

namespace invivo::test {

TEST_CASE("a mutation changes one field and shifts no other") {
  const Layout layout = {{.name = "first"},
                         {.name = "second"},
                         {.kind = Field::Kind::Number,
                          .name = "level",
                          .place = {.format = {8}},
                          .domain = {.most = 255}}};
  const std::vector<std::string> captured = {"one", "two", "\3"};
  std::set<std::size_t> everChanged;
  checkProperty([&](unsigned seed) {
    const ByteMutator grow = [](std::uint8_t *bytes, std::size_t size,
                                std::size_t room) {
      std::fill_n(bytes, room, 'x');
      return std::min(size + 2, room);
    };
    std::string input = encodeInput(captured);
    const std::size_t size = input.size();
    input.resize(100);
    input.resize(Mutator(layout, captured, grow)
                     .mutate({reinterpret_cast<std::uint8_t *>(input.data()),
                              input.size()},
                             size, seed * 2654435761U));
    std::size_t fields = 0;
    std::size_t changes = 0;
    splitInput(layout.size(), input, {}, [&](std::size_t i, auto bytes) {
      ++fields;
      if (bytes == captured[i])
        return;
      ++changes;
      everChanged.insert(i);
    });
    RC_ASSERT(fields == layout.size());
    RC_ASSERT(changes <= 1U);
  });
  CHECK(everChanged.size() == layout.size());
}

} // namespace invivo::test
