// Domains that users declare in their code, or load as hooks.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

std::string refusal(const Workspace &space, const std::string &options) {
  return space
      .expect(2, "invivo-jit-fuzz image.ivi -o refused --runs 1000 --seed 1 " +
                     options)
      .err;
}

void buildHooks(const Workspace &space, const std::string &arguments) {
  space.expect(0, "clang++ -std=c++20 -shared -fPIC "
                  "-I\"$BUILD\"/lib/invivo/include hooks.cpp " +
                      arguments);
}

} // namespace

TEST_CASE("the installed C header is harmless in an ordinary build") {
  const Workspace space("waypoints");
  space.expect(0, "cmake --install \"$BUILD\" --prefix \"$PWD/my tools\"");
  for (const char *compiler : {"clang -std=c99 -I'my tools/include'",
                               "clang -x c++ -std=c++11 -I'my tools/include'",
                               "'my tools/bin/invivo-cc'"})
    CHECK(space.output(fmt::format("{} -Wall -Wextra -pedantic -Werror host.c "
                                   "declared.c -o host; ./host",
                                   compiler)) == "0\n");
}

TEST_CASE("a domain that the code declares steers the fuzzer") {
  const Workspace space("waypoints");
  space.capture("-O2 -DPLANTED=1 declared.c");
  space.fuzz(0, "--runs 100000");
  CHECK(
      space.fuzz(1, "--runs 100000 --waypoints distance")["findings"].size() ==
      1);
  space.capture("-O2 declared.c");
  const Json best = space.fuzz(
      0, "--runs 100000 --waypoints distance")["waypoints"]["distance"];
  CHECK(best["max"] < 16);
  CHECK(best["captured"] == 896);
  CHECK(best["line"] ==
        std::stoi(space.output("grep -n invivo_add declared.c")));
}

TEST_CASE("a point that leaves a domain alone does not hide another's best") {
  const Workspace space("waypoints");
  space.expect(0, R"(
    sed 's/printf.*/target("hello", 5); other("hello", 5);/; 1a int other(const char *, size_t);' host.c >both.c
    sed s/target/other/ sort.c >other.c
    invivo-cc both.c declared.c other.c -o host
    invivo-capture -o image.ivi --point target --point other -- ./host)");
  CHECK(space.fuzz(
            0, "--runs 100 --waypoints size")["waypoints"]["size"]["point"] ==
        "target");
}

TEST_CASE("each update and reducer of the C header gives its value") {
  const Workspace space("waypoints");
  space.capture(GENERATE("-O0 declared.c", "-O2 -x c++ declared.c -x none"));
  space.write("given/input", "\x81\x02");
  const Json best = space.fuzz(
      0, "--runs 3 --corpus given --waypoints size,highest,bits,magnitudes")
                        ["waypoints"];
  CHECK(best["size"]["max"] == 5);
  CHECK(best["highest"]["max"] == 0x81);
  CHECK(best["highest"]["captured"] == 'o');
  CHECK(best["bits"]["max"] == (0x83 | 'h' | 'e' | 'l' | 'o'));
  CHECK(best["magnitudes"]["max"] == (2 | 4));
}

TEST_CASE("a wrong domain is refused with its flaw") {
  const Workspace space("waypoints");
  space.capture("-O2 declared.c");
  space.write("given/input", "!");
  for (const auto &[options, words] : std::map<std::string, std::string>{
           {"sum", "from 0, the value 5 gives 5 once and 10 twice"},
           {"last", "depends on the order of values"},
           {"crashing", "'crashing' does not return"},
           {"boundless --corpus given", "limit of 65536 numbered keys"},
           {"distanse", "did you mean 'distance'?"},
           {"perf,men", "did you mean 'mem'?"},
           {"diff", "give --diff FILE"},
           {"a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q", "limit of 16 domains"},
           {"./missing.so", "cannot read './missing.so'"},
           {"./hooks.cpp", "build it with -shared -fPIC"}})
    CHECK_THAT(refusal(space, "--waypoints " + options), contains(words));
  CHECK(space.output("find refused -name report.txt").empty());
}

TEST_CASE("a domain is loaded as hooks") {
  const Workspace space("waypoints");
  space.capture("-O2 slow.c");
  buildHooks(space, "-o copies.so");
  const Json best = space.fuzz(
      0, "--runs 3000 --waypoints mem,copies.so")["waypoints"]["copies"];
  CHECK(best["max"] == 1016);
  CHECK(best["captured"] == 1005);
  CHECK(best["function"] == "recordOf");
  CHECK_THAT(space.read("out/report.html"), contains("<td>&lt;bytes&gt;"));

  // The cache has to notice.
  space.expect(0, "sed -i s/1000/2000/ hooks.cpp");
  buildHooks(space, "-o copies.so");
  CHECK(space.fuzz(
            0, "--runs 3000 --waypoints mem,copies.so")["waypoints"]["copies"]
                                                       ["max"] == 2016);

  buildHooks(
      space,
      "-o first.so '-DREDUCER=[](Word a, Word v) { return a ? a : v; }'");
  CHECK_THAT(refusal(space, "--waypoints first.so"),
             contains("depends on the order of values"));
  space.expect(0, "clang -shared -fPIC sort.c -o sort.so");
  CHECK_THAT(refusal(space, "--waypoints sort.so"),
             contains("exports no domain"));
}

} // namespace invivo::test
