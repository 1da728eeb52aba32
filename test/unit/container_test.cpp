#include "capture/image/container.h"
#include "test/support/property.h"

namespace invivo::test {
namespace {

using Payloads = std::vector<std::string>;

std::string pack(const Payloads &payloads) {
  ContainerWriter writer;
  for (const std::string &payload : payloads)
    writer.append({.type = SectionType::Pages, .payload = payload});
  return std::move(writer).finish();
}

} // namespace

TEST_CASE("sections come back as they were written") {
  checkProperty([](const Payloads &payloads) {
    const std::string bytes = pack(payloads);
    const auto container = parseContainer(bytes);
    RC_ASSERT(container.has_value());
    RC_ASSERT(std::ranges::equal(container->sections, payloads, {},
                                 &Section::payload));
  });
}

TEST_CASE("every cut and every flipped bit of a container is noticed") {
  const std::string whole = pack({"first", "", "third"});
  for (std::size_t at = 0; at < whole.size(); ++at) {
    INFO(at);
    CHECK(!parseContainer(std::string_view(whole).substr(0, at)));
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = whole;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
      CHECK(!parseContainer(flipped));
    }
  }
  CHECK(!parseContainer(whole + "more"));
}

} // namespace invivo::test
