// invivo-capture saves the chosen calls, and the host does not notice.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

/// The first argument of each snapshot of `function`.
std::vector<std::string> capturedTexts(const Workspace &space,
                                       const std::string &function) {
  std::vector<std::string> texts;
  const Json image = space.inspect();
  for (const Json &snapshot : image["snapshots"])
    if (snapshot["function"] == function)
      texts.push_back(snapshot["arguments"][0]["value"]);
  return texts;
}

const std::string captureInto = "invivo-capture -o image.ivi ";

} // namespace

TEST_CASE("one build serves external, static, inlined and variadic points") {
  const Workspace space("capture");
  space.expect(
      0, fmt::format("invivo-cc {} points.c -o host", GENERATE("-O0", "-O3")));
  const Outcome alone = space.expect(7, "./host");
  for (const char *point :
       {"countExternal", "countStatic", "countInlined", "countVariadic"}) {
    INFO(point);
    const Outcome captured =
        space.expect(7, captureInto + "--point " + point + " -- ./host");
    CHECK(captured.out == alone.out);
    CHECK(captured.err.starts_with(alone.err));
    CHECK(capturedTexts(space, point) ==
          std::vector<std::string>{R"("abcd")", R"("aabbccdd")", R"("third")"});
    CHECK(space.fuzz(0, "--runs 300")["points"][0]["function"] == point);
  }
}

TEST_CASE("several points share an image, each with its number of calls") {
  const Workspace space("capture");
  space.expect(0, "invivo-cc -O2 points.c -o host");
  space.expect(
      7, captureInto +
             "--calls 4 --point countStatic --point countVariadic -- ./host");
  CHECK(capturedTexts(space, "countStatic").size() == 4);
  CHECK(capturedTexts(space, "countVariadic").size() == 4);
  const Json both = space.fuzz(0, "--runs 800");
  CHECK(both["points"][0]["executions"] == 400);
  CHECK(both["points"][1]["executions"] == 400);
  CHECK(space.fuzz(0, "--runs 100 --point countStatic")["points"].size() == 1);
}

TEST_CASE(
    "a C++ point goes by its name, with or without scope and parameters") {
  const Workspace space("capture");
  space.expect(0, "invivo-c++ -O2 names.cpp -o host");
  const auto [name, overloads] = GENERATE(
      table<std::string, std::size_t>({{"feed", 2},
                                       {"codec::Reader::feed", 2},
                                       {"Reader::feed(char const*)", 1},
                                       {"_ZN5codec6Reader4feedEPKcm", 1}}));
  CHECK_THAT(
      space.expect(0, captureInto + "--point '" + name + "' -- ./host").err,
      contains(fmt::format("saved {} of codec::Reader::feed in",
                           overloads == 1 ? "1 call" : "2 calls")));
  CHECK(space.fuzz(0, "--runs 100")["points"].size() == overloads);
  CHECK(space.output("ls -d out/corpus/*/ | wc -l") ==
        fmt::format("{}\n", overloads));
}

TEST_CASE("calls are captured in all the processes of a test suite") {
  const Workspace space;
  space.expect(0, "invivo-cc host.c plain.c -o host");
  CHECK(space.output(captureInto +
                     "--point target -- sh -c './host; ./host'") == "0\n0\n");
  CHECK(space.inspect()["snapshots"].size() == 2);
}

TEST_CASE("a call on a thread is captured while other threads allocate") {
  const Workspace space("capture");
  for (const int planted : {0, 1}) {
    space.expect(
        0,
        fmt::format("invivo-cc -O1 -DPLANTED={} threads.c -o host\n", planted) +
            captureInto + "--calls 8 --point target -- ./host");
    space.write("seeds/trigger", "!");
    const Json summary =
        space.fuzz(planted, "--runs 800 --corpus seeds --timeout 1");
    CHECK(summary["findings"].size() == static_cast<std::size_t>(planted));
    CHECK(summary["notes"].empty());
    CHECK(summary["unfinished_executions"] == 0);
  }
}

TEST_CASE("the host keeps its input, errno, descriptors and children") {
  const Workspace space("capture");
  CHECK(
      space.output("invivo-cc undisturbed.c -o host; printf 'one\\ntwo\\n' | " +
                   captureInto + "--point target -- ./host") == "one\ntwo\n");
}

TEST_CASE("a library's fork handlers may allocate") {
  const Workspace space("capture");
  CHECK(space.output("invivo-cc -shared -fPIC fork_handlers.c -o libforks.so\n"
                     "invivo-cc host.c ./libforks.so -o host\n" +
                     captureInto + "--point target -- ./host") == "0\n");
}

TEST_CASE("a host that dies after the call still leaves the image") {
  const Workspace space;
  space.expect(128 + 11, "invivo-cc host.c plain.c -o host\n" + captureInto +
                             "--point target -- sh -c './host; kill -SEGV $$'");
  CHECK(space.inspect()["snapshots"].size() == 1);
}

TEST_CASE("piped input that the host does not read is left for the next") {
  const Workspace space;
  CHECK(space.output("invivo-cc host.c plain.c -o host\n"
                     "printf 'one\\ntwo\\n' | {\n"
                     "  invivo-capture -o image.ivi --point target -- \\\n"
                     "    sh -c 'read line; ./host >/dev/null'\n"
                     "  cat\n"
                     "}") == "two\n");
}

TEST_CASE("a process that outlives the capture can still open files") {
  const Workspace space("capture");
  space.capture("outlived.c");
  space.expect(0, "touch go\n"
                  "for i in $(seq 300); do [ -e done ] || sleep 0.1; done");
  CHECK(space.exists("done"));
}

TEST_CASE("being watched does not interrupt the host's system calls") {
  const Workspace space("capture");
  CHECK(space.output("invivo-cc host.c signalled.c -o host\n"
                     "invivo-capture -o image.ivi --point target -- ./host") ==
        "0\n");
}

TEST_CASE("an existing LD_PRELOAD is kept") {
  const Workspace space("capture");
  space.expect(0, "clang -shared -fPIC preloaded.c -o preloaded.so\n"
                  "invivo-cc host.c plain.c -o host");
  // Once for invivo-capture itself, and once for the host.
  CHECK(space.output("LD_PRELOAD=$PWD/preloaded.so " + captureInto +
                     "--point target -- ./host | grep -c preloaded") == "2\n");
}

TEST_CASE("an allocator in a shared library gives way to ours") {
  const Workspace space("capture");
  space.expect(0, "clang -shared -fPIC own_allocator.c -o libpool.so\n"
                  "invivo-cc -DPLANTED=1 threads.c ./libpool.so -o host\n" +
                      captureInto + "--calls 1 --point target -- ./host");
  CHECK(space.fuzz(1)["findings"][0]["kind"] == "heap-buffer-overflow");
}

TEST_CASE("an image is compressed, private and all that fuzzing needs") {
  const Workspace space;
  space.expect(0, "mkdir build; cp *.c *.h build; cd build\n"
                  "invivo-cc -shared -fPIC plain.c -o libplain.so\n"
                  "invivo-cc host.c ./libplain.so -o host\n"
                  "umask 0; touch ../image.ivi\n"
                  "invivo-capture -o ../image.ivi --point target -- ./host\n"
                  "cd ..; rm -r build *.c *.h");
  CHECK(space.output("ls -A") == "image.ivi\n");
  CHECK(space.output("stat -c %a image.ivi") == "600\n");
  const Json image = space.inspect();
  CHECK(image["bytes"].get<int>() * 2 < image["snapshots"][0]["memory_bytes"]);
  CHECK(space.fuzz(0)["executions"] == 3000);
}

} // namespace invivo::test
