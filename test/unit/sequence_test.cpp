#include "test/support/property.h"
#include "typesys/synthesis/mutator.h"

namespace invivo::test {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;

Drivers someDrivers() {
  const Argument object{.kind = Kind::Object, .type = 0};
  Drivers drivers{
      .types = {{"Thing"}},
      .all = {{.id = {"make"},
               .arguments = {{Kind::String}},
               .resultType = 0,
               .isTarget = false},
              {.id = {"set"}, .arguments = {object, {Kind::Number}}},
              {.id = {"poke"}}}};
  for (std::uint32_t i = 0; i < drivers.all.size(); ++i)
    drivers.all[i].example =
        SequenceCodec(drivers).encode({.calls = {plainCall(drivers, i)}});
  return drivers;
}

} // namespace

TEST_CASE("a sequence is stored as the formats page says") {
  const Drivers drivers = someDrivers();
  const Sequence sequence{true, {{0, {{7, "ab"}}}}};
  CHECK(SequenceCodec(drivers).encode(sequence) ==
        std::string("\1\035\103\354\236\1\7\2\0\0\0ab", 13));
  CHECK(SequenceCodec(drivers).encode({false, {{0, {{7, ""}}, 3}}}) ==
        std::string("\0\035\103\354\236\2\7\0\0\0\0\376\4\0\0\0\3\0\0\0", 20));
}

TEST_CASE("a mutated sequence fits, has a target, and outlives other drivers") {
  const Drivers drivers = someDrivers();
  Drivers fewer = drivers;
  fewer.all.erase(fewer.all.begin());
  const std::vector<std::string> samples = {"a sample"};
  checkProperty([&](std::string input, unsigned seed) {
    constexpr std::size_t room = 4096;
    SequenceMutator mutator(drivers, samples,
                            [](std::uint8_t *, std::size_t, std::size_t most) {
                              return std::min<std::size_t>(most, 9);
                            });
    for (unsigned step = 0; step < 50; ++step) {
      const std::size_t size = input.size();
      input.resize(room);
      input.resize(
          mutator.mutate({reinterpret_cast<std::uint8_t *>(input.data()), room},
                         size, seed + step));
      const Sequence sequence = SequenceCodec(drivers).decode(input);
      RC_ASSERT(SequenceCodec(drivers).encode(sequence) == input);
      const auto targets = std::ranges::count_if(
          sequence.calls, [](const Call &call) { return call.driver != 0; });
      RC_ASSERT(targets > 0);
      RC_ASSERT(std::ssize(SequenceCodec(fewer).decode(input).calls) ==
                targets);
    }
  });
}

} // namespace invivo::test
