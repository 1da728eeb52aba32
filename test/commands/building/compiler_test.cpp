// invivo-cc stands in for clang: what builds and runs with one does with the
// other, and can then be captured and fuzzed.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// The one planted overflow is found, and none of the program's assertions
/// fail.
void checkFindsOverflow(const Workspace &space,
                        const std::string &host = "./host") {
  space.expect(0, "invivo-capture -o image.ivi --point target -- " + host);
  const Json summary = space.fuzz(1);
  INFO(summary.dump(2));
  REQUIRE(summary["findings"].size() == 1);
  CHECK(summary["findings"][0]["kind"] == "heap-buffer-overflow");
  CHECK(summary["findings"][0]["function"] == "target");
}

/// `script` makes ./host with $CC and $CXX.
void checkRunsAsClangs(const Workspace &space, const std::string &script) {
  const auto outputWith = [&](const std::string &compilers) {
    return space.output(compilers + "\n" + script + "\nenv -i ./host");
  };
  const std::string expected = outputWith("CC=clang CXX=clang++");
  CHECK(outputWith("CC=invivo-cc CXX=invivo-c++") == expected);
}

void checkBuild(const std::string &script) {
  INFO(script);
  const Workspace space("compiler");
  checkRunsAsClangs(space, script);
  checkFindsOverflow(space);
}

void checkDeadCodeLinks(const std::string &script) {
  INFO(script);
  const Workspace space("compiler");
  checkRunsAsClangs(space, script);
  space.expect(0, "invivo-capture -o image.ivi --point target -- ./host");
  CHECK(space.fuzz(0)["executions"] == 3000);
}

std::string oneStep(const std::string &options, const std::string &file) {
  return fmt::format("{} {} -DPLANTED=1 {} host.o -o host",
                     file.ends_with(".c") ? "$CC -c host.c; $CC"
                                          : "$CC -c host.c; $CXX",
                     options, file);
}

std::string sharedLibrary(const std::string &options, const std::string &file) {
  return fmt::format("{} -shared -fPIC -DPLANTED=1 {} {} -o libtarget.so\n",
                     file.ends_with(".c") ? "$CC" : "$CXX", options, file);
}

} // namespace

TEST_CASE("C builds at every optimisation level") {
  checkBuild(oneStep(GENERATE("-O0", "-O1", "-O2", "-O3", "-Os", "-Og -g3"),
                     "features.c"));
}

TEST_CASE("C++ builds with and without optimisation") {
  checkBuild(
      oneStep(GENERATE("-O0", "-O3", "-O2 -static-libstdc++ -static-libgcc"),
              "features.cpp"));
}

TEST_CASE("every linker is served") {
  const std::string linker = GENERATE("bfd", "gold", "lld");
  const std::string options =
      GENERATE("-fno-pic -no-pie",
               "-ffunction-sections -fdata-sections -Wl,--gc-sections",
               "-fno-plt -Wl,-z,now");
  checkBuild(oneStep(fmt::format("-O2 -fuse-ld={} {}", linker, options),
                     "features.c"));
}

TEST_CASE("link-time optimisation is served") {
  const std::string kind = GENERATE("thin", "full");
  const std::string file = GENERATE("features.c", "features.cpp");
  checkBuild(fmt::format(
      "$CC -O2 -flto={0} -c host.c; {1} -O2 -flto={0} -DPLANTED=1 -c {2}\n"
      "$CXX -O2 -flto={0} -fuse-ld=lld host.o features.o -o host",
      kind, file.ends_with(".c") ? "$CC" : "$CXX", file));
}

TEST_CASE("hardening, profiling and debug options are served") {
  checkBuild(oneStep(
      GENERATE("-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all -fcf-protection "
               "-fstack-clash-protection",
               "-O2 -gsplit-dwarf", "-O2 -gline-tables-only", "-O0 --coverage",
               "-O2 -fprofile-instr-generate -fcoverage-mapping",
               "-O2 -fcommon -fvisibility=hidden", "-O2 -save-temps",
               "-O2 -fno-integrated-cc1 -fno-asynchronous-unwind-tables"),
      "features.c"));
}

TEST_CASE("an archive carries its bitcode") {
  checkBuild(
      "$CC -O2 -DPLANTED=1 -c features.c; ar rcs libtarget.a features.o\n"
      "rm features.o; $CC host.c -L. -Wl,-u,target -ltarget -o host");
}

TEST_CASE("a stripped program is fuzzed with source lines") {
  checkBuild(oneStep("-O2 -g", "features.c") + "; strip --strip-all host");
}

TEST_CASE("a stripped shared library with a version script is served") {
  checkBuild("echo 'V1 { global: target; setUp; local: *; };' >exports\n" +
             sharedLibrary("-O2 -s -Wl,--version-script=exports,-z,defs",
                           "features.c") +
             "$CC loader.c -o host");
}

TEST_CASE("a library that is loaded with dlopen is served") {
  checkBuild(sharedLibrary("-O2", "features.c") + "clang loader.c -o host");
}

TEST_CASE("a C host with a C++ plugin is served") {
  const Workspace space("compiler");
  space.expect(
      0,
      "CXX=invivo-c++\n" + sharedLibrary("-O1", "features.cpp") +
          "sed -i 's/round < 2/round < 1/' loader.c; clang loader.c -o host");
  checkFindsOverflow(space);
}

TEST_CASE("the program's definitions override a library's") {
  checkBuild(sharedLibrary("-O2 -fsemantic-interposition", "overridden.c") +
             "$CC host.c overriding.c ./libtarget.so -o host");
}

TEST_CASE("assembly sources and statements are served") {
  checkBuild("$CC -E answer.S -o plain.s; $CC -Werror -c plain.s; $CC -Werror "
             "-c answer.S\n" +
             oneStep("-O2 answer.o", "assembly.c"));
}

TEST_CASE("assembler output, preprocessed output and bitcode compile further") {
  const std::string step =
      GENERATE("-S -o step.s", "-E -o step.i", "-c -emit-llvm -o step.bc");
  checkBuild("$CC -O2 -DPLANTED=1 features.c " + step +
             "\n$CC -O2 step.* host.c -o host");
}

TEST_CASE("response files and standard input are read") {
  checkBuild(
      "echo '-O2 \"-DPLANTED=1\" -o host' >inner; echo '@inner host.c' >outer\n"
      "$CC @outer -x c - <features.c");
}

TEST_CASE("an object from ccache carries its bitcode") {
  const Workspace space("compiler");
  // clang's object for the same command must not be taken for ours.
  CHECK(space.output(
            "for cc in clang invivo-cc invivo-cc; do\n"
            "  rm -f features.o; ccache $cc -O2 -DPLANTED=1 -c features.c\n"
            "done\n"
            "invivo-cc features.o host.c -o host\n"
            "ccache --print-stats | grep -w direct_cache_hit") ==
        "direct_cache_hit\t1\n");
  checkFindsOverflow(space);
}

TEST_CASE("preprocessing, dependencies and queries give clang's output") {
  const Workspace space("compiler");
  const std::string options =
      GENERATE("-E features.c", "-E -dM features.c", "-M features.c",
               "-MM -MP -MT x features.c", "-c -MD -MF /dev/stdout features.c",
               "-fsyntax-only -Wall features.c",
               "-c -Wmissing-prototypes features.c", "-c nothing.c",
               "-dumpmachine", "-dumpversion", "-print-file-name=libc.so", "");
  INFO(options);
  const Outcome clang = space.run("clang " + options);
  const Outcome ours = space.run("invivo-cc " + options);
  CHECK(ours.status == clang.status);
  CHECK(ours.out == clang.out);
  CHECK(ours.err == clang.err);
}

TEST_CASE("an object has the debug info that was asked for") {
  const Workspace space("compiler");
  const std::string option = GENERATE("", "-g0", "-gline-tables-only", "-g");
  const auto kinds = [&](const std::string &compiler) {
    return space.output(fmt::format(
        "{} {} -c features.c; readelf --debug-dump=info features.o |\n"
        "{{ grep -oE 'DW_TAG_(compile_unit|variable)' || true; }} | sort -u",
        compiler, option));
  };
  CHECK(kinds("invivo-cc") == kinds("clang"));
}

TEST_CASE("a build repeats bit for bit and needs no library of ours") {
  const Workspace space("compiler");
  const std::string needed =
      " features.c host.c -o host; readelf -d host | grep NEEDED";
  CHECK(space.output("clang" + needed) == space.output("invivo-cc" + needed));
  space.expect(0, "invivo-cc features.c host.c -o again; cmp host again");
}

TEST_CASE("a call that the optimiser deletes needs no definition") {
  checkDeadCodeLinks(oneStep("-O2", "folded_call.c"));
}

TEST_CASE("a table that the optimiser deletes needs no definitions") {
  checkDeadCodeLinks(oneStep("-O2", "dead_table.c"));
}

TEST_CASE("code that the linker deletes needs no definitions") {
  const std::string collect =
      "-ffunction-sections -fdata-sections -Wl,--gc-sections ";
  checkDeadCodeLinks(oneStep(
      GENERATE_COPY(collect + "-O0", collect + "-O2",
                    collect + "-O2 -fuse-ld=gold", collect + "-O2 -fuse-ld=lld",
                    std::string("-O2 -flto -fuse-ld=lld"),
                    std::string("-O2 -flto=thin -fuse-ld=lld")),
      "dead_function.c"));
}

TEST_CASE("a file that the linker deletes needs no definitions") {
  checkDeadCodeLinks(
      "$CC -O2 -Dtarget=unusedTarget -c dead_function.c\n" +
      oneStep("-O2 -Wl,--gc-sections dead_function.o", "folded_call.c"));
}

TEST_CASE("tables that only another file uses keep their checks") {
  const Workspace space("compiler");
  const std::string options =
      GENERATE("-O2", "-O2 -ffunction-sections -Wl,--gc-sections",
               "-O2 -flto -fuse-ld=lld");
  space.capture(options + " -DPLANTED=1 tables.c table_user.c");
  space.write("odd", "!");
  space.write("even", "!!");
  CHECK_THAT(space.expect(1, "invivo replay image.ivi odd").out,
             contains("'widths'"));
  CHECK_THAT(space.expect(1, "invivo replay image.ivi even").out,
             contains("'colours'"));
  space.capture(options + " tables.c table_user.c");
  space.expect(0, "invivo replay image.ivi odd even");
}

TEST_CASE("an inline variable is one object in all files") {
  checkBuild(
      oneStep(GENERATE("-O0", "-O2 -fuse-ld=lld", "-O2 -Wl,--gc-sections") +
                  std::string(" registry_other.cpp"),
              "registry.cpp"));
}

TEST_CASE("a library with an unresolved call still loads lazily") {
  checkDeadCodeLinks(
      sharedLibrary(GENERATE("-O0", "-O2"), "unresolved_call.c") +
      "$CC loader.c -o host");
}

TEST_CASE("Make builds with invivo-cc") {
  const Workspace space("projects");
  space.expect(0, "make CC=invivo-cc; make -q");
  space.expect(1, "make -q -W program.h");
  checkFindsOverflow(space);
}

TEST_CASE("autotools and libtool build with invivo-cc") {
  const Workspace space("projects");
  space.expect(0, "autoreconf -i; CC=invivo-cc ./configure; make");
  CHECK(space.read("host").starts_with("#!"));
  checkFindsOverflow(space);
}

TEST_CASE("CMake builds with invivo-cc") {
  const Workspace space("projects");
  space.expect(0, "CC=invivo-cc CXX=invivo-c++ cmake -B b -G Ninja "
                  "-DCMAKE_BUILD_TYPE=Release\ncmake --build b");
  checkFindsOverflow(space, "b/host");
}

TEST_CASE("Meson builds with invivo-cc") {
  const Workspace space("projects");
  space.expect(0, "CC=invivo-cc CXX=invivo-c++ meson setup b; ninja -C b");
  checkFindsOverflow(space, "b/host");
}

TEST_CASE("other ways to compile are as quiet, and give the same points") {
  Workspace space("verdicts");
  space.write(
      "all.h",
      "#include <stddef.h>\nstruct Span { const char *data; size_t size; };\n");
  space.write(
      "spans.c",
      "int parse(struct Span *in) { return in->data[in->size - 1]; }\n");
  for (const std::string flags :
       {"-fno-integrated-as", "-fno-integrated-as -g -fPIC", "-save-temps",
        "-save-temps -fno-integrated-as", "-flto", "-flto=thin",
        "-fpch-debuginfo", "-g -gmodules"}) {
    INFO(flags);
    space.set("CC", "invivo-cc -O2 -Werror " + flags);
    CHECK(space
              .expect(0, "$CC -x c-header all.h -o all.pch\n"
                         "$CC -DPLANTED=1 -c turned_aside.c host.c\n"
                         "${CC/-save-temps} -include-pch all.pch -c spans.c\n"
                         "rm -f all.a; llvm-ar rc all.a spans.o")
              .err.empty());
    CHECK_THAT(space.output("invivo points all.a"),
               contains("len(in->data) == in->size"));
    space.expect(0, "invivo-cc -fuse-ld=lld turned_aside.o host.o -o host");
    space.runOn(1, "--point target -- ./host");
  }
  CHECK(space.output("invivo-cc -save-temps -c plain.c; readelf -S plain.o | "
                     "grep -c 'debug\\|command' || true") == "0\n");
}

TEST_CASE("the wrapper changes with its plugin, so that ccache sees it") {
  const Workspace space;
  const std::string hash =
      space.output("sha256sum \"$BUILD\"/lib/invivo/*pass*.so").substr(0, 64);
  CHECK_THAT(space.output("invivo-cc --version"), contains(hash));
  space.expect(0, "grep -q " + hash + " \"$BUILD\"/bin/invivo-c++");
}

} // namespace invivo::test
