// The installed tree, after a move to a path with a space, and the package.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("the installed commands need only their helpers' folder") {
  Workspace space;
  space.install();
  CHECK(
      space
          .output(
              "grep -rlIF -e \"$BUILD\" -e \"$PWD/first\" \"$PREFIX\" || true")
          .empty());
  space.expect(0, "rm -r \"$PREFIX\"/{include,share,lib/libinvivo*}\n"
                  "invivo-cc host.c plain.c -o host\n"
                  "invivo-capture --point target -- ./host\n"
                  "invivo-jit-fuzz invivo.ivi --runs 100");
  CHECK(Json::parse(space.read("invivo-out/summary.json"))["executions"] ==
        100);
  CHECK_THAT(space
                 .expect(2, "rm \"$PREFIX\"/lib/invivo/invivo-engine\n"
                            "invivo inspect invivo.ivi")
                 .err,
             contains("invivo-engine' is missing; install invivo again"));
}

TEST_CASE("one line of CMake fuzzes an existing test") {
  Workspace space;
  space.install();
  space.writeExamples("guides/my-test-suite.md");
  space.expect(0, "cp \"$SOURCE\"/tools/demo/* .\n"
                  "sed -i 's/VERSION 3.22/VERSION 3.5/' CMakeLists.txt");
  const std::string test = "cmake --build build; ctest --test-dir build";
  const std::string found =
      space.expect(8, "CC=invivo-cc cmake -B build -G Ninja; " + test).out;
  CHECK_THAT(found, contains("1 tests failed out of 2") &&
                        contains("bank.fuzz (Failed)"));
  CHECK(Json::parse(space.read(
            "build/invivo-out/bank/summary.json"))["findings"][0]["kind"] ==
        "heap-use-after-free");
  space.expect(0, "cmake -B build -DCMAKE_C_FLAGS=-DFIXED; " + test);
  CHECK_THAT(
      space.output("rm -r build; CC=clang cmake -B build -G Ninja; " + test),
      contains("bank.fuzz (Disabled)"));
}

TEST_CASE("each command has a man page with all of its options") {
  Workspace space;
  space.install();
  for (const std::string command :
       {"invivo", "invivo-capture", "invivo-jit-fuzz", "invivo run",
        "invivo points", "invivo inspect", "invivo report", "invivo replay",
        "invivo check", "invivo lsp", "invivo merge", "invivo export",
        "invivo-ci"})
    space.expect(
        0,
        fmt::format("MANWIDTH=500 man {0} >page\n"
                    "{0} --help | grep -oP '^  (-.,)?\\K--[a-z-]+' >options\n"
                    "while read -r word; do grep -e $word page; done <options",
                    command));
  CHECK_THAT(space.output("man invivo-c++"), contains("Clang"));
}

TEST_CASE("the installed manual's links lead somewhere") {
  Workspace space;
  space.install();
  space.expect(0, R"sh(cd "$PREFIX"/share/doc/invivo/docs
      for page in *.md */*.md; do
        { grep -ohP '\]\(\K[^#) ]+(?=[#)])' "$page" || true; } |
          (cd "$(dirname "$page")" && xargs -r ls)
      done)sh");
}

TEST_CASE("bash completes commands, options and their choices") {
  Workspace space;
  space.install();
  const auto complete = [&](const std::string &words) {
    return space.output(
        "source \"$PREFIX\"/share/bash-completion/completions/invivo-jit-fuzz\n"
        "COMP_WORDS=(" +
        words +
        "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
        "set +e; _invivo; echo \"${COMPREPLY[*]}\"");
  };
  CHECK(complete("invivo rep") == "report replay\n");
  CHECK(complete("invivo check --co") == "--config --code\n");
  CHECK(complete("invivo-jit-fuzz --until ''") == "auto return exit\n");
  CHECK(complete("invivo run --until = e") == "exit\n");
  CHECK(complete("invivo-capture -- invivo-jit") == "invivo-jit-fuzz\n");
  CHECK(complete("invivo replay ima") == "\n");
}

TEST_CASE("zsh completes them too") {
  Workspace space;
  space.install();
  space.write("typing.zsh", R"sh(zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=("$PREFIX/share/zsh/site-functions" $fpath)
autoload compinit; compinit -u -D; bindkey -e'
for typed in 'invivo repl' 'invivo check --cod' 'invivo run --until=e'; do
  zpty -w shell "$typed"$'\t\C-aecho >>lines '
done
zpty -w shell exit
zpty -r shell >/dev/null || true
)sh");
  CHECK(space.output("zsh typing.zsh; cat lines") ==
        "invivo replay\ninvivo check --code\ninvivo run --until=exit\n");
}

TEST_CASE("the Debian package depends on all that its files load or run") {
  const Workspace space;
  space.expect(0, "cpack --config \"$BUILD\"/CPackConfig.cmake -B staging "
                  "-D CPACK_OUTPUT_FILE_PREFIX=\"$PWD\"\n"
                  "dpkg -x invivo_*.deb root");
  const std::string depends = space.output("dpkg -f invivo_*.deb Depends");
  CHECK_THAT(depends, contains("clang-" INVIVO_LLVM_MAJOR));
  std::istringstream owners(space.output(
      "find root -type f \\( -executable -o -name '*.so*' \\) |\n"
      "  xargs grep -L '^#!/usr/bin/env bash' |\n"
      "  xargs llvm-readelf --needed-libs | grep -o '^  .*' | sort -u |\n"
      "  while read -r name; do dpkg -S \"*/x86_64-linux-gnu/$name\"; done |\n"
      "  cut -d: -f1 | sort -u"));
  CHECK_THAT(owners.str(), contains("libllvm" INVIVO_LLVM_MAJOR));
  for (std::string package; owners >> package;)
    CHECK_THAT(depends, contains(package));
  space.expect(0, "PATH=$PWD/root/usr/bin:/usr/bin:/bin\n"
                  "invivo-cc host.c plain.c -o host\n"
                  "invivo run --point target --runs 100 -- ./host");
}

} // namespace invivo::test
