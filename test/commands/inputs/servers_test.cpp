// A program is fuzzed by what its peers send.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"
#include "test/support/ports.h"

namespace invivo::test {
namespace {

constexpr const char *logsIn = "'./talk $PLACE \"USER guest\" \"NAME notes\"'";

/// With the client `talk`, and a free port as $PLACE.
struct NetworkSpace : Workspace {
  explicit NetworkSpace(const std::string &flags = "") : Workspace("network") {
    set("PLACE", std::to_string(findFreePort()));
    expect(0, "clang talk.c -o talk " + flags);
  }

  Json fuzzHost(int status, const std::string &arguments) const {
    expect(status, "rm -rf out; invivo run -o out --seed 1 " + arguments);
    return Json::parse(read("out/summary.json"));
  }

  /// The bug is marked in the first file. It leaves that build's folder.
  Json checkTwins(const std::string &files,
                  const std::string &arguments) const {
    INFO(files);
    const std::string build = "invivo-cc -O1 -o host " + files;
    expect(0, build);
    const Json clean = fuzzHost(0, arguments);
    CHECK(clean["doubtful"].empty());
    CHECK(clean["unfinished_executions"] == 0);
    expect(0, build + " -DPLANTED=1");
    const Json findings = fuzzHost(1, arguments)["findings"];
    CHECK(placesOf(findings) ==
          markedIn(*this, files.substr(0, files.find(' '))));
    return findings.at(0);
  }

  /// The script fails, and passes once the bug is gone.
  void checkScript(const std::string &words) const {
    CHECK_THAT(expect(1, "out/findings/*/reproduce/run").err, contains(words));
    expect(0, "sed -i 's/PLANTED=1/PLANTED=0/' out/findings/*/reproduce/run\n"
              "out/findings/*/reproduce/run");
  }
};

std::string served(const std::string &client = logsIn, unsigned runs = 6000) {
  return fmt::format("--runs {} --client {} -- ./host $PLACE", runs, client);
}

} // namespace

TEST_CASE("a server's bug behind a login is found, shown and reproduced") {
  const NetworkSpace space;
  const Json finding = space.checkTwins("login.c epoll_server.c", served());
  CHECK(finding["point"] == "main of host");
  CHECK(finding["proof"] == "input");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("sends = \"USER guest\"") &&
                 contains("is sent = \"ok\\n\""));
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
  {
    const FileDescriptor rival =
        bindToPort(SOCK_STREAM, std::stoi(space.output("echo $PLACE")));
    REQUIRE(listen(rival.get(), 1) == 0);
    CHECK_THAT(space.run("out/findings/*/reproduce/run").err,
               contains("Stop the server that is running"));
  }
  space.checkScript("AddressSanitizer: heap-buffer-overflow");

  space.write("request", "NAME notes");
  CHECK_THAT(
      space.output("invivo replay out/image.ivi --point main request 2>&1"),
      contains("waits for more from its peers"));
  CHECK_THAT(space.output("invivo-cc -O1 -o host login.c epoll_server.c\n"
                          "invivo check out"),
             contains("fixed"));
}

TEST_CASE("a server may poll, have a pool of threads, fork, or be a daemon") {
  const NetworkSpace space;
  const std::string server =
      GENERATE("busy", "pooled", "forking", "spawning", "daemon");
  space.checkTwins(fmt::format("login.c {}_server.c", server),
                   "--point main " + served());
  CHECK_THAT(space.expect(1, "out/findings/*/reproduce/run").err,
             contains("AddressSanitizer: heap-buffer-overflow"));
}

TEST_CASE("a server may use datagrams, or a Unix socket") {
  const bool isUnix = GENERATE(false, true);
  const std::string type = isUnix ? "" : " -DTYPE=SOCK_DGRAM";
  NetworkSpace space(type);
  if (isUnix)
    space.set("PLACE", "./s");
  space.checkTwins(isUnix ? "login.c epoll_server.c"
                          : "login.c datagram_server.c" + type,
                   "--point main " + served());
  space.checkScript("AddressSanitizer: heap-buffer-overflow");
}

TEST_CASE("messages are split, cut short, put off and repeated") {
  const NetworkSpace space;
  const auto [session, client, report] =
      GENERATE(table<std::string, std::string, std::string>(
          {{"split_line.c", "'./talk $PLACE \"STATUS 7c1e09b4\"'",
            "heap-buffer-overflow"},
           {"hangs_up.c", "'./talk $PLACE BEGIN END'", "heap-use-after-free"},
           {"expires.c", logsIn, "heap-use-after-free"},
           {"forgets.c", logsIn, "detected memory leaks"}}));
  space.checkTwins(session + " epoll_server.c",
                   "--point main " + served(client, 20'000));
  space.expect(0, "cp -r out/findings/*/reproduce .");
  if (session != "expires.c")
    space.checkScript(report);
  else
    CHECK_THAT(space.read("reproduce/peers.c"), contains("{WAITS, "));
}

TEST_CASE("uninitialised bytes that a server sends are found") {
  const NetworkSpace space;
  space.checkTwins("tells_too_much.c", served("'./talk $PLACE Dabc'"));
}

TEST_CASE(
    "a client is fuzzed by the replies, with its own random number in them") {
  const NetworkSpace space;
  space.expect(0, "clang -DTYPE=SOCK_DGRAM asks.c -o answers");
  space.checkTwins("asks.c -DTYPE=SOCK_DGRAM",
                   "--runs 3000 -- sh -c './answers $PLACE serve | { read "
                   "line; ./host $PLACE; }'");
  space.checkScript("AddressSanitizer: heap-buffer-overflow");
}

TEST_CASE("a test that talks to itself is fuzzed by what it says") {
  const NetworkSpace space;
  const Json finding = space.checkTwins(std::string("login.c loopback_test.c") +
                                            GENERATE("", " -DPAIRED"),
                                        "--point main --runs 6000 -- ./host");
  CHECK(finding["proof"] == "input");
}

TEST_CASE("what a library sends itself is left as it is") {
  const NetworkSpace space;
  space.expect(0, "mkdir test; mv host.c test\n"
                  "invivo-cc -I. -O1 test/host.c inner_pair.c -o host");
  const Json summary =
      space.fuzzHost(0, "--runs 3000 --no-synthesize -- ./host");
  CHECK(summary["doubtful"].empty());
  CHECK(each(summary["points"], "function") == Values{"target"});
}

TEST_CASE("behind encryption, a call is fuzzed on the live session") {
  const NetworkSpace space;
  space.expect(0, "clang -O1 -c cipher.c\n"
                  "clang sealed_server.c login.c cipher.o -o talk");
  const std::string files = "login.c sealed_server.c cipher.o";
  CHECK(space.checkTwins(files, "--point handle " + served())["point"] ==
        "handle");

  // The unchanged call goes on to answer, and to open the next message.
  const Json replay = Json::parse(
      space.output("invivo replay --json out/image.ivi"))["replays"][0];
  CHECK(replay["ending"] == "the host waits for more from its peers");
  CHECK_FALSE(replay.contains("refused_system_calls"));
}

TEST_CASE("a forking server's call is captured in the child") {
  const NetworkSpace space;
  space.checkTwins("login.c forking_server.c", "--point handle " + served());
}

TEST_CASE("fuzzing opens no real socket") {
  const NetworkSpace space;
  space.expect(0, "clang -DTYPE=SOCK_DGRAM asks.c -o answers\n"
                  "invivo-cc -DTYPE=SOCK_DGRAM asks.c -o client\n"
                  "invivo-cc login.c epoll_server.c -o host\n"
                  "./answers $PLACE serve | { read line\n"
                  "  invivo-capture -o client.ivi -- ./client $PLACE; }\n"
                  "invivo-capture -o server.ivi --client " +
                      std::string(logsIn) + " -- ./host $PLACE");
  // The client would send to the first, and the server could not have the
  // second.
  const int port = std::stoi(space.output("echo $PLACE"));
  const FileDescriptor peer = bindToPort(SOCK_DGRAM, port);
  const FileDescriptor rival = bindToPort(SOCK_STREAM, port);
  REQUIRE(listen(rival.get(), 1) == 0);
  for (const char *image : {"client.ivi", "server.ivi"}) {
    space.expect(0, fmt::format("rm -rf out; invivo-jit-fuzz {} --point main "
                                "--runs 2000 --seed 1 -o out",
                                image));
    CHECK(Json::parse(space.read("out/summary.json"))["executions"] == 2000);
  }
  char byte = 0;
  CHECK(recv(peer.get(), &byte, 1, MSG_DONTWAIT) == -1);

  space.run("timeout 0.3 ./client $PLACE");
  CHECK(recv(peer.get(), &byte, 1, MSG_DONTWAIT) == 1);
}

TEST_CASE("a capture with a client says what went wrong, and leaves nothing "
          "running") {
  const NetworkSpace space;
  space.expect(0, "invivo-cc login.c daemon_server.c -o host");
  const auto capture = [&](int status, const std::string &client,
                           const std::string &host) {
    return space
        .expect(status,
                fmt::format("invivo-capture -o image.ivi --client {} -- {}",
                            client, host))
        .err;
  };
  CHECK_THAT(capture(125, "true", "sh -c 'exit 7'"),
             contains("ended with status 7 before it listened"));
  CHECK_THAT(
      capture(125, "'exit 6'", "./host $PLACE"),
      contains(
          "--client ended with status 6, and the host has had no message"));
  CHECK_THAT(capture(0, "true", "./host $PLACE"),
             contains("not seen to get a message"));
  CHECK_THAT(capture(0, "'./talk $PLACE hello; exit 6'", "./host $PLACE"),
             contains("--client ended with status 6"));
  CHECK_THAT(capture(0, logsIn, "./host $PLACE"),
             !contains("under the capture") && !contains("warning"));
  CHECK(space.run("./talk $PLACE hello").status == 4);

  const int port = findFreePort();
  const FileDescriptor rival = bindToPort(SOCK_STREAM, port);
  REQUIRE(listen(rival.get(), 1) == 0);
  CHECK_THAT(capture(125, "true", fmt::format("./host {}", port)),
             contains(fmt::format("port {}, which is in use", port)));
}

TEST_CASE("a capture with a client gives up on a host that never listens") {
  const Workspace space;
  CHECK_THAT(space.expect(125, "invivo-capture --client true -- sleep 100").err,
             contains("has not listened on any socket after"));
}

} // namespace invivo::test
