#include "test/support/property.h"
#include "test/support/workspace.h"
#include "typesys/inputs/dictionary.h"

namespace invivo::test {

using Words = std::vector<std::string>;

TEST_CASE("any words survive being written as a dictionary") {
  const Workspace space;
  checkProperty([&](Words words) {
    std::erase(words, "");
    space.write("words", formatDictionary(words));
    RC_ASSERT(valueOf(readDictionary(space.path("words"))) == words);
  });
}

TEST_CASE("a dictionary reads the same however an editor saved it") {
  const Workspace space;
  space.write("clean", "# Words\nname=\"caf\xc3\xa9\"\n\n\"a b\"\n");
  const std::string save =
      GENERATE("cat", "sed 's/$/\\r/'", "tr '\\n' '\\r'", "head -c -1",
               "sed 's/.*/\\t & /; s/=/ = /'",
               "cat <(printf '\\xef\\xbb\\xbf') -", "iconv -f UTF-8 -t UTF-16");
  INFO(save);
  space.expect(0, save + " <clean >saved");
  CHECK(valueOf(readDictionary(space.path("saved"))) ==
        Words{"caf\xc3\xa9", "a b"});
}

} // namespace invivo::test
