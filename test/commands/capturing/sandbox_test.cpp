// Nothing that an execution does reaches the machine, and the ways in which it
// can end early are not mistaken for bugs.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <arpa/inet.h>
#include <sys/socket.h>

namespace invivo::test {
namespace {

Json fuzzTriggered(const Workspace &space, int status) {
  space.write("seeds/trigger", "!");
  space.write("seeds/leave", "?");
  return space.fuzz(status, "--runs 3000 --corpus seeds");
}

std::string endingOf(const Workspace &space, const std::string &seed) {
  return Json::parse(space.output("invivo replay --json image.ivi seeds/" +
                                  seed))["replays"][0]["ending"];
}

} // namespace

TEST_CASE("system calls leave no trace") {
  const Workspace space("sandbox");
  space.write("keep", "");
  space.write("log", "same");
  space.write("seeds/trigger", "!");
  space.capture("system_calls.c");
  const std::string before = space.output("ls -A");
  const Outcome outcome =
      space.expect(0, "invivo-jit-fuzz image.ivi --runs 3000 --seed 1 --corpus "
                      "seeds -o out; rm -r out");
  CHECK_THAT(outcome.out,
             contains("The system call 'clone' was not carried out"));
  CHECK_THAT(outcome.out + outcome.err, !contains("printed"));
  CHECK(space.output("ls -A") == before);
  CHECK(space.read("log") == "same");

  // The program does leave them when it runs for real.
  space.expect(0, "sed 's/hello/!ello/' host.c >real.c; clang real.c "
                  "system_calls.c; ./a.out");
  CHECK((space.exists("created") && !space.exists("keep")));
}

TEST_CASE("nothing reaches a server or another process") {
  const FileDescriptor server(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto *generic = reinterpret_cast<sockaddr *>(&address);
  REQUIRE(bind(server.get(), generic, size) == 0);
  REQUIRE(listen(server.get(), 8) == 0);
  REQUIRE(getsockname(server.get(), generic, &size) == 0);
  // What each waiting client has sent.
  const auto takeClients = [&] {
    std::vector<std::string> clients;
    while (const FileDescriptor client{accept(server.get(), nullptr, nullptr)})
      clients.push_back(valueOf(readAll(client.get(), "client", 100)));
    return clients;
  };

  const Workspace space("sandbox");
  const std::string port = fmt::format("PORT={} ", ntohs(address.sin_port));
  space.expect(0, "invivo-cc host.c reaches_out.c -o host\n" + port +
                      "invivo-capture -o image.ivi --point target -- ./host");
  const Json refused = fuzzTriggered(space, 0)["refused_system_calls"];
  for (const char *name : {"kill", "execve"})
    CHECK(refused.value(name, 0) > 0);
  CHECK(takeClients() == std::vector<std::string>{""});
  CHECK_FALSE(space.exists("executed"));

  space.expect(0, "sed 's/hello/!ello/' host.c >real.c\n"
                  "clang real.c reaches_out.c\n" +
                      port + "./a.out");
  CHECK(takeClients() == std::vector<std::string>{"sent", ""});
  CHECK(space.exists("executed"));
}

TEST_CASE("a system call that gets past the trap meets the filter") {
  const Workspace space("sandbox");
  space.write("keep", "");
  // Seven bytes in, after the load of the call's number.
  space.expect(0, "at=$(llvm-nm \"$BUILD\"/lib/invivo/invivo-worker |\n"
                  "  awk '$3 == \"invivoSignalReturn\" { print $1 }')\n"
                  "invivo-cc host.c wild_jump.c -o host\n"
                  "TARGET=$((0x$at + 7)) VICTIM=$PWD/keep \\\n"
                  "  invivo-capture -o image.ivi --point target -- ./host");
  const Json summary = fuzzTriggered(space, 1);
  // It ran on into the trap after that instruction, and was never served.
  CHECK(summary["findings"][0]["kind"] == "abort");
  CHECK(summary["refused_system_calls"].empty());
  CHECK(space.exists("keep"));
}

TEST_CASE("an abort after a refused system call is doubtful") {
  const Workspace space("sandbox");
  space.capture("gives_up.c");
  const Json summary = fuzzTriggered(space, 0);
  CHECK(summary["findings"].empty());
  REQUIRE(summary["doubtful"].size() == 1);
  CHECK_THAT(summary["doubtful"][0]["reason"].get<std::string>(),
             contains("'openat'"));
  CHECK_THAT(space.output("invivo replay image.ivi out/doubtful/*/input"),
             contains("NOTE: doubtful"));
}

TEST_CASE("a failed assertion in the host is not a finding") {
  const Workspace space("sandbox");
  space.expect(0, "invivo-cc host_callback.c splitter.c -o host\n"
                  "invivo-capture -o image.ivi --point split -- ./host");
  CHECK(fuzzTriggered(space, 0)["passed_over"].contains("host-abort"));
  CHECK_THAT(endingOf(space, "trigger"),
             contains("the host's own code aborted"));
}

TEST_CASE("exit ends one execution") {
  const Workspace space("sandbox");
  space.capture("exits.c");
  CHECK(fuzzTriggered(space, 0)["executions"] == 3000);
  CHECK(endingOf(space, "trigger") == "the call exited");
}

TEST_CASE("waiting for another thread ends one execution") {
  const Workspace space("sandbox");
  space.capture("waits.c");
  CHECK(fuzzTriggered(space, 0)["unfinished_executions"] > 0);
  CHECK_THAT(endingOf(space, "trigger"), contains("waits for another thread"));
}

TEST_CASE("the clock goes on from the capture, and sleeping takes no time") {
  const Workspace space("sandbox");
  space.capture("clock.c");
  CHECK(fuzzTriggered(space, 0)["doubtful"].empty());
}

TEST_CASE("exceptions and longjmp leave the stack's checks right") {
  const Workspace space("sandbox");
  const std::string build =
      GENERATE("-O0 throws.cpp", "-O2 throws.cpp", "-O0 jumps.c",
               "-O2 -D_FORTIFY_SOURCE=2 jumps.c");
  INFO(build);
  space.capture(build);
  CHECK(fuzzTriggered(space, 0)["doubtful"].empty());
  if (build.ends_with("jumps.c"))
    CHECK_THAT(endingOf(space, "leave"), contains("out to the host"));
  space.capture("-DPLANTED=1 " + build);
  const Json summary = fuzzTriggered(space, 1);
  REQUIRE(summary["findings"].size() == 1);
  CHECK(summary["findings"][0]["kind"] == "stack-buffer-overflow");
}

TEST_CASE("address randomisation may be off on both sides") {
  const Workspace space("faults");
  space.expect(
      1, "invivo-cc -DPLANTED=1 host.c heap_overflow_old.c -o host\n"
         "setarch -R invivo-capture -o image.ivi --point target -- ./host\n"
         "setarch -R invivo-jit-fuzz image.ivi --runs 3000 --seed 1");
}

} // namespace invivo::test
