// The encoding of dialogues, and the changes to their order.
#include "test/support/catch.h"
#include "test/support/property.h"
#include "typesys/inputs/dialogue.h"

namespace invivo::test {

TEST_CASE("any bytes are a dialogue, which means the same when written again") {
  checkProperty([](const std::vector<std::string> &parts) {
    std::string bytes;
    for (const std::string &part : parts)
      bytes += part + encodeDialogue(
                          {{part.size() % 3 == 0 ? Verb::Close : Verb::Send,
                            static_cast<unsigned>(part.size() % mostPeers)}})
                          .substr(0, markSize - part.size() % 2);
    const Dialogue steps = decodeDialogue(bytes);
    const std::string again = encodeDialogue(steps);
    RC_ASSERT(decodeDialogue(again) == steps);
  });
}

TEST_CASE("a plain file is one message of the first peer") {
  CHECK(decodeDialogue("GET /\xff<s0x>\xfe") ==
        Dialogue{{Verb::Send, 0, "GET /\xff<s0x>\xfe"}});
}

TEST_CASE("a change of order makes up no bytes") {
  checkProperty([](unsigned seed) {
    const Dialogue captured = {
        {Verb::Send, 0, "aaaa"}, {Verb::Send, 1, "bb"}, {Verb::Close, 0}};
    std::minstd_rand random(seed);
    std::string bytes = encodeDialogue(captured);
    for (int round = 0; round < 8; ++round)
      bytes = rearrangeDialogue(decodeDialogue(bytes), captured, random);
    for (const DialogueStep &step : decodeDialogue(bytes)) {
      RC_ASSERT(step.peer < mostPeers);
      RC_ASSERT(step.bytes.find_first_not_of("ab") == std::string_view::npos);
    }
  });
}

} // namespace invivo::test
