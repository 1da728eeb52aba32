// A replay writes what the real run wrote and ends as it did, when the program
// and its files are gone.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

constexpr const char *makeFiles =
    "mkdir -p data/inner; echo some text >data/text; echo other >data/other\n"
    "echo deep >data/inner/deep; seq 30000 >data/large\n"
    "ln -s text data/link; ln -s loop data/loop\n";

/// `start` goes before the command that runs the host.
void checkReplay(const std::string &sources, const std::string &start = "",
                 const std::string &preparation = "", int runs = 8) {
  const Workspace space("replay");
  INFO(sources << ' ' << start);
  const bool isCxx = sources.find(".cpp") != std::string::npos;
  const bool hasHost = sources.find("_host.") != std::string::npos;
  space.expect(0, fmt::format("{}{}\ninvivo-cc -c host.c\n{} -O1 {} {} -o host",
                              makeFiles, preparation,
                              isCxx ? "invivo-c++" : "invivo-cc", sources,
                              hasHost ? "" : "host.o"));
  const Outcome real = space.run(
      start + " invivo-capture -o image.ivi --point target -- ./host");
  INFO(real.err);
  space.expect(0, "rm -r host data");
  const std::string before = space.output("ls -AR");

  const Outcome replayed = space.expect(0, "invivo replay image.ivi");
  REQUIRE_FALSE(replayed.out.empty());
  CHECK(replayed.out == real.out);
  const auto hostsPart = [](const std::string &text) {
    return text.substr(0, std::min({text.find("invivo-capture:"),
                                    text.find("invivo: this may"),
                                    text.find("The captured call")}));
  };
  CHECK(hostsPart(replayed.err) == hostsPart(real.err));
  CHECK(Json::parse(space.output(
            "invivo replay --json image.ivi"))["host_status"] == real.status);
  CHECK(space.output("ls -AR") == before);

  // Fuzzing first checks that a second execution does the same.
  const Json summary =
      space.fuzz(0, fmt::format("--until exit --runs {}", runs));
  CHECK(summary["notes"].empty());
  CHECK(summary["doubtful"].empty());
}

} // namespace

TEST_CASE("locks on files get Linux's answers") { checkReplay("locks.c"); }
TEST_CASE("calls on bad memory get Linux's answers") {
  checkReplay("memory_errors.c");
}
TEST_CASE("wrong system calls get Linux's answers") {
  checkReplay("call_errors.c");
}
TEST_CASE("an import of an old version replays") {
  checkReplay("old_version.c");
}
TEST_CASE("runtimes that look at the machine replay") {
  checkReplay("first_use.cpp");
}
TEST_CASE("the newer forms of calls replay") { checkReplay("newer_calls.c"); }
TEST_CASE("files that were open replay") { checkReplay("open_files.c"); }
TEST_CASE("files that are opened later replay") {
  checkReplay("later_files.c");
}
TEST_CASE("changes to files go to an overlay") { checkReplay("overlay.c"); }
TEST_CASE("folders are listed in their order") { checkReplay("folders.c"); }
TEST_CASE("standard input replays from a file or a pipe") {
  checkReplay("standard_input.c",
              GENERATE("<data/large", "cat data/large |",
                       "(echo early; sleep 1; echo late) |"));
}
TEST_CASE("a pipe within the captured command replays") {
  const Workspace space("replay");
  const std::string real =
      space.output("invivo-cc host.c standard_input.c -o host\n"
                   "invivo-capture -o image.ivi --point target -- sh -c 'seq "
                   "60000 | ./host'");
  const Outcome replayed = space.expect(0, "invivo replay image.ivi");
  CHECK(replayed.out == real);
  CHECK_THAT(replayed.err, !contains("may differ"));
}
TEST_CASE("mapped files and memory replay") { checkReplay("mappings.c"); }
TEST_CASE("changes of protection replay") { checkReplay("protection.c"); }
TEST_CASE("the program break moves") {
  checkReplay("program_break.c", GENERATE("", "EARLY=1"));
}
TEST_CASE("ids and limits replay") { checkReplay("identity.c"); }
TEST_CASE("a library can be loaded after the capture") {
  checkReplay("loads_plugin.c", "",
              "invivo-c++ -shared -fPIC plugin.cpp -o data/plugin.so");
}
TEST_CASE("signals to itself and alarms replay") { checkReplay("signals.c"); }
TEST_CASE("pipes replay") { checkReplay("pipes.c"); }
TEST_CASE("sockets get Linux's answers") {
  checkReplay(GENERATE("streams.c", "datagrams.c", "local_sockets.c"));
}
TEST_CASE("epoll, eventfd, timerfd and signalfd get Linux's answers") {
  checkReplay("notifiers.c", GENERATE("", "EARLY=1"));
}
TEST_CASE("threads from before the capture go on where they were") {
  checkReplay("old_threads.c");
}
TEST_CASE("exit in the library runs the host's handlers") {
  checkReplay("exit_handlers.c");
}
TEST_CASE("new threads run, with their own thread-locals") {
  checkReplay("threads.c", GENERATE("", "EARLY=1"));
}
TEST_CASE("a thread that spins lets another run") { checkReplay("spin.c"); }
TEST_CASE("time passes for a thread that keeps busy") {
  checkReplay("busy.c", "", "", 1);
}
TEST_CASE("threads wait for signals, locks and room in a pipe") {
  checkReplay("waiters.c");
}
TEST_CASE("a signal interrupts one thread") { checkReplay("one_signal.c"); }
TEST_CASE("a waiting thread can be cancelled") { checkReplay("cancel.c"); }
TEST_CASE("coroutines from makecontext replay") { checkReplay("contexts.c"); }
TEST_CASE("classes, templates and every form of new replay") {
  checkReplay("classes.cpp");
}
TEST_CASE("a program's own operator new is kept") {
  checkReplay("own_new.cpp");
}
TEST_CASE("an exception reaches a frame that was live at the capture") {
  checkReplay(GENERATE("catching_host.cpp",
                       "catching_host.cpp -static-libstdc++ -static-libgcc -s",
                       "catching_host.cpp -stdlib=libc++ -rtlib=compiler-rt "
                       "-unwindlib=libunwind"));
}
TEST_CASE("the loader knows the table of compiled code") {
  checkReplay("finds_table.c asks_loader.o", "", "clang -c asks_loader.c");
}
TEST_CASE("a longjmp without bitcode reaches such a frame") {
  checkReplay("jumping_host.c leave.o", "", "clang -c leave.c");
}
TEST_CASE("variadic calls and assembly replay") {
  checkReplay("varargs.c \"$SOURCE\"/test/programs/compiler/answer.S");
}

TEST_CASE("a replay lists what it wrote") {
  const Workspace space("replay");
  space.expect(0, makeFiles);
  space.capture("overlay.c");
  const Json written = Json::parse(
      space.output("invivo replay --json image.ivi"))["replays"][0]["written"];
  std::string listed;
  for (const Json &file : written)
    if (const std::string path = file["path"]; !path.starts_with("/dev/"))
      listed += fmt::format("{}  {}\n", file["sha1"].get<std::string>(), path);
  CHECK(listed == space.output("sha1sum $PWD/data/new $PWD/data/text"));
}

TEST_CASE("time and randomness are the same in every replay") {
  const Workspace space("continuation");
  space.capture("chance.c");
  const std::string first = space.output("invivo replay image.ivi");
  CHECK(first.size() > 20);
  CHECK(space.output("invivo replay image.ivi") == first);
}

TEST_CASE("files beyond the limit are named, and a higher limit saves them") {
  const Workspace space("replay");
  space.expect(0, std::string(makeFiles) +
                      "seq 400000 >data/large\n"
                      "invivo-cc host.c standard_input.c -o host");
  const auto capture = [&](int megabytes) {
    return space.expect(
        0, fmt::format("invivo-capture -o image.ivi --file-limit {} --point "
                       "target -- ./host <data/large",
                       megabytes));
  };
  const Outcome limited = capture(1);
  CHECK_THAT(limited.err, contains("data/large") && contains("--file-limit"));
  CHECK(space.output("invivo replay image.ivi") != limited.out);
  CHECK(space.fuzz(0, "--runs 10")["refused_system_calls"]["read"] == 10);
  CHECK_THAT(capture(3).err, !contains("warning"));
  CHECK(space.output("invivo replay image.ivi") == limited.out);
}

} // namespace invivo::test
