// Bad input gets its exit status and a message with file, cause and remedy, and
// leaves the folder as it was.
#include "capture/image/container.h"
#include "capture/image/queries/cpu.h"
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

using Words = std::vector<std::string>;

constexpr int couldNotRun = 2;
constexpr int captureFailed = 125;

void checkRefused(const Workspace &space, int status, const std::string &script,
                  const Words &words) {
  const std::string listing =
      "find . -type f | sort | xargs -d '\\n' sha1sum; ls -AR";
  const std::string before = space.output(listing);
  const Outcome outcome = space.expect(status, "export TMPDIR=$PWD\n" + script);
  for (const std::string &word : words)
    CHECK_THAT(outcome.err, contains(word));
  CHECK(space.output(listing) == before);
}

void checkImageRefused(const Workspace &space, Words words,
                       const std::string &prefix = "") {
  words.emplace_back("'image.ivi'");
  for (const char *command :
       {"invivo-jit-fuzz --runs 10", "invivo replay", "invivo inspect"})
    checkRefused(space, couldNotRun, prefix + command + " image.ivi", words);
}

/// An earlier image has to survive a failed capture.
void checkCaptureRefused(const std::string &build, const std::string &point,
                         const Words &words) {
  const Workspace space("capture");
  space.write("image.ivi", "earlier");
  space.expect(0, build + " -o host");
  checkRefused(space, captureFailed,
               "invivo-capture -o image.ivi --point " + point + " -- ./host",
               words);
}

void appendSection(const Workspace &space, const Section &added) {
  const std::string bytes = space.read("image.ivi");
  const Container container = valueOf(parseContainer(bytes));
  ContainerWriter writer;
  for (const Section &section : container.sections)
    writer.append(section);
  writer.append(added);
  space.write("image.ivi", std::move(writer).finish());
}

} // namespace

TEST_CASE("a missing, empty or foreign image is refused") {
  const Workspace space;
  checkImageRefused(space, {"does not exist", "invivo-capture"});
  space.write("image.ivi", "");
  checkImageRefused(space, {"is empty", "invivo-capture"});
  space.write("image.ivi", "Some other file, long enough for a header.");
  checkImageRefused(space, {"not an invivo image", "invivo-capture"});
  space.expect(0, "rm image.ivi; mkfifo image.ivi");
  checkImageRefused(space, {"not a regular file"});
}

TEST_CASE("a cut or corrupted image is refused") {
  const Workspace space;
  space.capture("plain.c");
  const std::string whole = space.read("image.ivi");
  for (const std::size_t at :
       {std::size_t{5}, whole.size() / 2, whole.size() - 1}) {
    space.write("image.ivi", whole.substr(0, at));
    checkImageRefused(space, {"cut short", "capture again"});
    std::string flipped = whole;
    flipped[at] ^= 1;
    space.write("image.ivi", flipped);
    checkImageRefused(space, {"corrupted"});
  }
}

TEST_CASE("an image from a newer version is refused") {
  const Workspace space;
  space.capture("plain.c");
  const std::string whole = space.read("image.ivi");
  constexpr std::size_t versionOffset = 12;
  std::string newer = whole;
  ++newer[versionOffset];
  space.write("image.ivi", newer);
  checkImageRefused(space, {"newer", "upgrade invivo"});
  for (const Section &unknown :
       {Section{.type = static_cast<SectionType>(99)},
        Section{.type = SectionType::Snapshot, .version = 99}}) {
    space.write("image.ivi", whole);
    appendSection(space, unknown);
    checkImageRefused(space, {"newer", "upgrade invivo"});
  }
}

TEST_CASE("an unknown section that is optional is skipped") {
  const Workspace space;
  space.capture("plain.c");
  appendSection(space, {.type = static_cast<SectionType>(99),
                        .isOptional = true,
                        .payload = "later"});
  CHECK(space.fuzz(0)["executions"] == 3000);
}

TEST_CASE("an image from a CPU with more features is refused") {
  const Workspace space;
  space.capture("plain.c");
  REQUIRE(std::ranges::count(currentCpu().features, "SSE4_2") == 1);
  for (const char *command : {"invivo-jit-fuzz --runs 10", "invivo replay"})
    checkRefused(
        space, couldNotRun,
        fmt::format("GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2 {} image.ivi",
                    command),
        {"'image.ivi'", "SSE4_2", "capture again on this machine"});
}

TEST_CASE("a misspelt point gets the near names") {
  checkCaptureRefused("invivo-cc points.c", "countStatik",
                      {"'./host'", "did you mean 'countStatic'"});
  const Workspace space;
  space.capture("plain.c");
  checkRefused(space, couldNotRun,
               "invivo-jit-fuzz image.ivi --runs 10 --point Taget",
               {"'image.ivi'", "did you mean 'target'"});
}

TEST_CASE("a point that is never reached is named") {
  checkCaptureRefused(
      "invivo-cc points.c", "countNever",
      {"'./host' never reached 'countNever'", "give it an input"});
  const Workspace space("capture");
  CHECK_THAT(
      space
          .expect(
              7,
              "invivo-cc points.c -o host\n"
              "invivo-capture --point countNever --point countStatic -- ./host")
          .err,
      contains("warning: './host' never reached 'countNever'"));
}

TEST_CASE("a host that was not built with invivo-cc is refused") {
  checkCaptureRefused("clang points.c", "countStatic",
                      {"'./host'", "CC=invivo-cc"});
}

TEST_CASE("a statically linked host is refused") {
  checkCaptureRefused(
      fmt::format("invivo-cc {} points.c", GENERATE("-static", "-static-pie")),
      "countStatic", {"'./host' is statically linked", "without -static"});
}

TEST_CASE("a host with its own allocator is refused") {
  checkCaptureRefused(
      "invivo-cc points.c own_allocator.c", "countStatic",
      {"host' brings its own allocator", "the system's malloc"});
}

TEST_CASE("a host with a sanitizer's allocator is refused") {
  checkCaptureRefused(
      "invivo-cc -fsanitize=address points.c", "countStatic",
      {"host' is built with AddressSanitizer", "without -fsanitize"});
}

TEST_CASE("a host with UndefinedBehaviorSanitizer is served") {
  const Workspace space("faults");
  space.capture("-fsanitize=undefined -DPLANTED=1 heap_overflow_old.c");
  CHECK(space.fuzz(1)["findings"][0]["kind"] == "heap-buffer-overflow");
}

TEST_CASE("a missing host or output folder is refused before the host runs") {
  const Workspace space;
  checkRefused(space, captureFailed, "invivo-capture --point f -- ./absent",
               {"'./absent'"});
  checkRefused(space, captureFailed,
               "invivo-capture -o absent/image.ivi --point f -- touch ran",
               {"'absent/image.ivi'", "check the path"});
}

TEST_CASE("a malformed dictionary is refused with its line") {
  const Workspace space;
  space.capture("plain.c");
  for (const char *line : {"bare", "\"open", R"("\q")", R"("\x4")",
                           R"("one" "two")", R"(a="one",b="two")", "\"\""}) {
    space.write("words", fmt::format("# fine\n\"fine\"\n{}\n", line));
    checkRefused(space, couldNotRun,
                 "invivo-jit-fuzz image.ivi --runs 10 --dict words",
                 {"words:3: malformed dictionary"});
  }
}

TEST_CASE("bad options are refused by name") {
  const Workspace space;
  space.capture("plain.c");
  for (const auto &[options, word] :
       std::vector<std::pair<std::string, std::string>>{
           {"--runs -1", "--runs"},
           {"--time 5m", "--time"},
           {"--runs 9 --timeout nan", "--timeout"},
           {"--runs 9 --max-len 0", "--max-len"},
           {"--runs 9 --rusn", "--rusn"},
           {"--runs 9 --corpus absent", "'absent'"},
           {"--runs 9 --dict absent", "'absent'"},
           {"--runs 9 -o plain.c", "plain.c"}})
    checkRefused(space, couldNotRun, "invivo-jit-fuzz image.ivi " + options,
                 {word});
  checkRefused(space, couldNotRun, "invivo replay image.ivi absent",
               {"'absent'"});
}

TEST_CASE("a damaged or newer plan is refused") {
  const Workspace space;
  space.capture("plain.c");
  space.fuzz(0, "--runs 10");
  for (const auto &[plan, word] : {std::pair{"{", "not a valid plan"},
                                   {R"({"version": 99})", "upgrade invivo"}}) {
    space.write("out/corpus/target.plan.json", plan);
    checkRefused(space, couldNotRun,
                 "invivo-jit-fuzz image.ivi --runs 10 -o out",
                 {"target.plan.json", word});
  }
}

TEST_CASE("an image that cannot be written whole is not written") {
  const Workspace space;
  space.capture("plain.c");
  space.expect(0, "invivo-cc host.c plain.c -o host");
  checkRefused(
      space, captureFailed,
      "ulimit -f 64; invivo-capture -o image.ivi --point target -- ./host",
      {"cannot write 'image.ivi'", "ulimit -f"});
}

TEST_CASE("a full disk is reported and leaves no half-written file") {
  const Workspace space("capture");
  space.expect(
      0, "clang -shared -fPIC full_disk.c -o full_disk.so; mkdir disk\n"
         "invivo-cc -DPLANTED=1 threads.c -o host\n"
         "invivo-capture -o image.ivi --calls 1 --point target -- ./host");
  const std::string onFullDisk = "LD_PRELOAD=$PWD/full_disk.so FULL_PATHS=";
  checkRefused(
      space, captureFailed,
      onFullDisk +
          "/disk/ invivo-capture -o disk/image.ivi --point target -- ./host",
      {"'disk/image.ivi'", "the disk is full"});
  // It fills up at each kind of file in turn.
  for (const char *full :
       {"/disk/", "/disk/.partial/", "/disk/.invivo", "/disk/corpus/"}) {
    INFO(full);
    CHECK_THAT(space
                   .expect(couldNotRun,
                           fmt::format("rm -r disk; {}{} invivo-jit-fuzz "
                                       "image.ivi --runs 3000 --seed 1 -o disk",
                                       onFullDisk, full))
                   .err,
               contains("the disk is full"));
    CHECK(space.output("find disk -name '.*' -o -size 1c -name '*.*'").empty());
  }
  CHECK_THAT(
      space.expect(couldNotRun, "invivo inspect image.ivi >/dev/full").err,
      contains("the disk is full"));
}

} // namespace invivo::test
