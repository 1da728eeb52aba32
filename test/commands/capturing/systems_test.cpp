// The limits, kernels, C libraries and compilers that people have. What needs
// root, or hundreds of starts to show, is in test/systems.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <unistd.h>

namespace invivo::test {
namespace {

const std::string fuzzing =
    "invivo run --point target --runs 20 --seed 1 --corpus seeds ";

struct System : Workspace {
  System() : Workspace("systems") { write("seeds/trigger", "!a"); }

  Values kindsIn(const std::string &folder) const {
    return each(Json::parse(read(folder + "/summary.json"))["findings"],
                "kind");
  }
};

} // namespace

TEST_CASE("a campaign under the shell's limits finds what it does without") {
  const System space;
  space.expect(0, "invivo-cc -DPLANTED=1 host.c scattered_writes.c -o bug\n"
                  "invivo-cc host.c scattered_writes.c -o twin");
  const std::string limited =
      "ulimit -s $(ulimit -Hs); ulimit -d 1000000; ulimit -f 50000\n" + fuzzing;
  CHECK_THAT(space.expect(1, limited + "-o out -- ./bug").err,
             contains("ulimit -d allows 976 MB"));
  CHECK(space.kindsIn("out") == Values{"heap-buffer-overflow"});
  CHECK_THAT(space.expect(0, limited + "-o clean --memory 400 -- ./twin").err,
             !contains("ulimit"));
  CHECK_THAT(space.expect(2, "ulimit -f 500; invivo replay out/image.ivi").err,
             contains("ulimit -f"));
  CHECK_THAT(
      space.expect(2, "ulimit -v 8000000; invivo replay out/image.ivi").err,
      contains("ulimit -v"));
}

TEST_CASE("without randomisation, a worker needs no other personality") {
  const System space;
  space.expect(1, "clang no_personality.c -o docker\n"
                  "invivo-cc -DPLANTED=1 host.c past_end.c -o host\n"
                  "setarch -R ./docker " +
                      fuzzing + "-o out -- ./host");
}

TEST_CASE("a host in a network of its own, or of another user, is captured") {
  Workspace space("systems");
  // In a folder that only its owner can enter.
  space.install();
  space.expect(0, "invivo-cc host.c own_user.c -o host\n"
                  "mkdir -m 700 private; echo a >private/secret; echo b "
                  ">public; chmod 755 .; chmod 700 my*");
  std::vector<std::string> prefixes = {geteuid() == 0 ? "unshare -n"
                                                      : "unshare -rn"};
  if (geteuid() == 0)
    prefixes.emplace_back("setpriv --reuid 54321 --regid 54321 --clear-groups");
  for (const std::string &prefix : prefixes) {
    INFO(prefix);
    const std::string host = prefix + " ./host";
    if (space.run(host).status != 0) {
      WARN("this system does not allow " << prefix);
      continue;
    }
    const std::string said =
        space.output("invivo-capture -o image.ivi --point target -- " + host);
    // The image holds only what the host could read.
    CHECK(said == (prefix.starts_with("setpriv") ? "b54321\n" : "ab0\n"));
    CHECK(space.output("invivo replay image.ivi") == said);
  }
}

TEST_CASE("a guard region stops an overflow, whenever it was made") {
  const System space;
  const std::string when = GENERATE("", "-DLATE");
  for (const int planted : {0, 1})
    space.expect(
        planted,
        fmt::format(
            "invivo-cc {0} -DPLANTED={1} host.c guard_region.c -o host\n"
            "{2} -o out{1} -- ./host",
            when, planted, fuzzing));
  CHECK(space.kindsIn("out1") == Values{"segv"});
}

TEST_CASE("the commonest calls on files cost no trap") {
  const Workspace space("systems");
  space.capture("file_calls.c");
  space.expect(0,
               "strace -f -o signals -e trace=none -e signal=SIGSYS "
               "invivo-jit-fuzz image.ivi --runs 2000 --seed 1 --until return");
  CHECK(std::stoi(space.output("wc -l <signals")) < 500);
}

TEST_CASE("the newer way to ask for a terminal is answered") {
  const Workspace space("systems");
  space.capture("terminal_query.c");
  space.expect(0, "invivo replay image.ivi");
  space.fuzz(0, "--runs 10");
  CHECK_THAT(space.read("out/summary.json"), !contains("ioctl"));
}

TEST_CASE("a machine may have thousands of processors") {
  const Workspace space("systems");
  CHECK(
      space.output("clang -shared -fPIC many_processors.c -o many.so\n"
                   "invivo-cc host.c counts_processors.c -o host\n"
                   "export LD_PRELOAD=$PWD/many.so\n"
                   "invivo-ci -o out --runs 3 --point target -- ./host &>log\n"
                   "invivo-capture -o image.ivi --point target -- ./host >log\n"
                   "invivo replay image.ivi") == "2000\n");
}

TEST_CASE("a Clang of another version gets one message") {
  const Workspace space("systems");
  CHECK(space
            .expect(2, "clang -shared -fPIC other_version.c -o other.so\n"
                       "LD_PRELOAD=$PWD/other.so invivo-cc -c past_end.c")
            .err == "invivo-cc: its plugin is for Clang " INVIVO_LLVM_MAJOR
                    ", but the compiler is Clang 17; install "
                    "Clang " INVIVO_LLVM_MAJOR
                    ", or an invivo that was built for this one\n");
}

TEST_CASE("an object of LLVM 22 is fuzzed there, and refused by earlier ones") {
  const System space;
  const bool isReadable = std::stoi(INVIVO_LLVM_MAJOR) >= 22;
  const Outcome outcome = space.expect(
      isReadable ? 1 : 2,
      "invivo-cc host.c \"$SOURCE\"/test/fixtures/llvm22/past_end.o -o host\n" +
          fuzzing + "-- ./host");
  CHECK_THAT(outcome.out + outcome.err,
             contains(isReadable ? "heap-buffer-overflow"
                                 : "use an invivo with LLVM 22 or later"));
}

TEST_CASE("new code that differs only in the value of a case is run") {
  const Workspace space("systems");
  space.capture("chosen_case.c");
  CHECK(space.output("invivo replay image.ivi") == "1\n");
  CHECK(space.output("invivo-cc -DLETTER=120 host.o chosen_case.c -o host\n"
                     "invivo replay image.ivi --code host") == "0\n");
}

TEST_CASE("what only GCC builds is told so, and no other failure is") {
  const Workspace space("systems");
  space.write(
      "nested.c",
      "int outer(int x) { int inner(void) { return x; } return inner(); }\n");
  space.write("wrong.c", "int broken(void) { return }\n");
  const auto isTold = contains("GCC accepts this");
  CHECK_THAT(space.expect(1, "invivo-cc -MD -c nested.c -o nested.o").err,
             isTold);
  CHECK_THAT(
      space.expect(1, "invivo-cc -fconserve-stack -S past_end.c -o out.s").err,
      isTold);
  CHECK(!space.exists("nested.o"));
  CHECK(!space.exists("out.s"));
  CHECK_THAT(space.expect(1, "invivo-cc -c wrong.c").err, !isTold);
  CHECK_THAT(space.expect(1, "invivo-cc -Werror host.c -lm -o unlinked").err,
             !isTold);
  CHECK_THAT(space
                 .expect(1,
                         "mkdir as; ln -s \"$(command -v invivo-cc)\" as/gcc\n"
                         "PATH=$PWD/as:$PATH gcc -c nested.c")
                 .err,
             !isTold);
  CHECK_THAT(
      space.expect(2, "gcc host.c past_end.c -o host; invivo run -- ./host")
          .err,
      contains("if the Makefile chooses GCC"));
}

} // namespace invivo::test
