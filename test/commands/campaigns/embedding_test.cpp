// libinvivo, as installed, in other people's programs.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

class Embedding : public Workspace {
public:
  Embedding() : Workspace("embedding") {
    install();
    writeExamples("reference/api.md");
    set("PKG_CONFIG_PATH", path("my tools/lib/pkgconfig"));
    set("LD_LIBRARY_PATH", path("my tools/lib"));
    expect(0, "cp \"$SOURCE\"/tools/demo/* .\n"
              "invivo-cc -O2 -g ledger.c bank.c -o bank\n"
              "invivo-cc -O2 -g -DFIXED ledger.c bank.c -o fixed");
  }

  void build(const std::string &command) const {
    expect(0,
           "eval \"" + command +
               " -Wall -Wextra -Werror $(pkg-config --cflags --libs invivo)\"");
  }
};

} // namespace

TEST_CASE("the manual's CMake project embeds the API and finds a bug") {
  Embedding space;
  space.set("LD_LIBRARY_PATH", "");
  space.expect(0, "CXX=clang++ cmake -B build -G Ninja; cmake --build build");
  CHECK_THAT(space.expect(1, "build/find_bug ./bank").out,
             contains("heap-use-after-free at " +
                      space.path("ledger.c").string() + ':'));
  space.expect(0, "rm -r invivo-out; build/find_bug ./fixed");
  CHECK_THAT(space.expect(2, "build/find_bug ./absent").err,
             contains("cannot run './absent'"));
}

TEST_CASE("the manual's C and Python drive the C interface") {
  const Embedding space;
  space.expect(0, "invivo-capture -o bank.ivi --point ledgerRun -- ./bank");
  CHECK_THAT(space.output("python3 fuzz.py"),
             contains("heap-use-after-free in pay"));
  space.build("clang -std=c99 -pedantic run_job.c -o run_job");
  const auto lastEvent = [&](const std::string &arguments) {
    return Json::parse(space.output("./run_job " + arguments + " | tail -1"));
  };
  CHECK(lastEvent(R"(check '{"folder": "out", "images": ["bank.ivi"],
                             "code": ["fixed"]}')")["value"]["fixed"][0]
                                                   ["function"] == "pay");
  for (const auto &[arguments, words] : std::map<std::string, std::string>{
           {"fuz {}", "there is no operation 'fuz'; choose from: capture"},
           {"fuzz {", "cannot read the options"},
           {"fuzz $(yes [ | head -9999 | tr -d '\\n' || true)",
            "nested more than"},
           {"fuzz []", "the options must be an object"},
           {"fuzz {}", "give either 'images' or 'capture'"},
           {"check {}", "'folder' is missing"},
           {"capture {}", "the command is empty"},
           {R"(fuzz '{"time": 1}')", "there is no option 'time'; choose from"},
           {R"(fuzz '{"images": "x"}')", "'images' must be an array"},
           {R"(fuzz '{"images": ["x\u0000"]}')", "free of null characters"},
           {R"(fuzz '{"runs": -1}')", "'runs' must be a whole number"},
           {R"(fuzz '{"until": "end"}')", "must be one of: auto, return, exit"},
           {R"(fuzz '{"images": ["x"], "jobs": 0}')", "from 1 to 8192"},
           {R"(open_image '{"image": "bank"}')", "'bank' is not"}}) {
    const Json event = lastEvent(arguments);
    CHECK(event["event"] == "error");
    CHECK_THAT(event["value"], contains(words));
  }
}

TEST_CASE("the C++ interface takes any option by name") {
  const Embedding space;
  space.build("clang++ -std=c++17 named_options.cpp -o named");
  CHECK_THAT(space.output("./named"),
             contains("no point was discovered") &&
                 contains("'runs': 'many' is not a plain number") &&
                 contains("this job has no option 'speed'"));
}

TEST_CASE("campaigns run at once in a threaded program with another LLVM") {
  const Embedding space;
  space.build(
      "clang++ -std=c++17 whole_job.cpp -Wl,--no-as-needed $(ls "
      "/usr/lib/x86_64-linux-gnu/libLLVM-*.so* | grep -v -- -" INVIVO_LLVM_MAJOR
      " | tail -n 1)");
  const Outcome outcome =
      space.expect(0, "mkdir elsewhere; echo typed >typed; ./a.out");
  CHECK((outcome.out + outcome.err).empty());
  CHECK(space.read("printed") ==
        "2 commands; savings 425, current 95\nword\ntyped\n");
  CHECK(space
            .output("cd \"$PREFIX\"; ldd lib/libinvivo.so | grep -i llvm ||\n"
                    "grep -ril llvm include ||\n"
                    "nm -DC --defined-only lib/libinvivo.so | grep -v ' "
                    "invivo' || true")
            .empty());
}

TEST_CASE("a hundred cancelled campaigns leave nothing behind") {
  const Embedding space;
  space.capture("plain.c");
  space.build("clang++ -std=c++17 cancelling.cpp");
  // Freed blocks in that cache count as in use.
  const Outcome outcome =
      space.expect(0, "mkdir scratch; TMPDIR=$PWD/scratch "
                      "GLIBC_TUNABLES=glibc.malloc.tcache_count=0 ./a.out");
  CHECK((outcome.out + outcome.err).empty());
}

TEST_CASE("the caller outlives its engine") {
  const Workspace space;
  space.capture("plain.c");
  CHECK_THAT(space
                 .expect(2,
                         "invivo-jit-fuzz image.ivi -o out &\n"
                         "until [ -e out/summary.json ]; do sleep 0.05; done\n"
                         "kill -SEGV $(cat /proc/$!/task/*/children); wait $!")
                 .err,
             contains("engine died with status 139"));
  space.expect(0, "invivo-jit-fuzz image.ivi -o out --runs 10");
}

} // namespace invivo::test
