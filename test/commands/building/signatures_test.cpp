// Properties of generated signatures, as clang compiles and passes them.
#include "test/support/catch.h"
#include "test/support/generated_library.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("generated calls round-trip, and any input meets their constraints") {
  const unsigned seed = GENERATE(1, 2);
  constexpr unsigned functions = 12;
  const GeneratedLibrary generated = generateLibrary(seed, functions);
  CAPTURE(seed);
  const Workspace space;
  space.write("library.cpp", generated.library);
  space.write("main.cpp", generated.host);
  space.write("all.toml", generated.config);
  space.expect(
      0,
      fmt::format("invivo-c++ -std=c++20 -w -O{} library.cpp main.cpp -o host",
                  seed % 2 * 2));
  const std::string options = "--config all.toml --until return --runs ";

  // With one run, each corpus holds just the captured call, encoded. It is a
  // failure, as the other points get none.
  space.expect(0, "invivo-capture -o image.ivi --config all.toml -- ./host\n"
                  "invivo-capture -o frozen.ivi --config all.toml -- ./host 1");
  CHECK(space.fuzz(2, options + "1")["points"].size() == functions);
  space.expect(0, "invivo replay frozen.ivi out/corpus/*/*");

  // Bytes that no mutator made, with separators in them.
  for (unsigned i = 0; i < 40; ++i) {
    std::string bytes;
    for (unsigned state = seed + i, count = 0; count < 8 * i; ++count) {
      state = state * 1103515245 + 12345;
      bytes += state >> 29 == 0
                   ? "\xff<next>\xfe"
                   : std::string(1, static_cast<char>(state >> 16));
    }
    space.write(fmt::format("noise/{}", i), bytes);
  }
  const Json summary = space.fuzz(0, options + "60000 --corpus noise");
  CHECK(summary["doubtful"].empty());
  CHECK(summary["notes"].empty());
  CHECK(summary["coverage"]["lines_fuzzed"] ==
        summary["coverage"]["lines_total"]);
  space.expect(1, "invivo replay frozen.ivi out/corpus/function0*/*");
}

} // namespace invivo::test
