// Each rule holds for a crash that rests on its assumption, and for no other.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

/// Returns the summary with no bug. With PLANTED, there is one finding.
Json checkBothWays(const Workspace &space, const std::string &files,
                   const std::string &options) {
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -o host " + files);
  CHECK(space.runOn(1, options + " -- ./host")["findings"].size() == 1);
  space.expect(0, "invivo-cc -O1 -o host " + files);
  return space.runOn(0, options + " -- ./host");
}

} // namespace

TEST_CASE("each rule is in the manual, and a test asks for it by name") {
  const Workspace space;
  for (const std::string rule : {
#define INVIVO_RULE(enumerator, name, ...) name,
#include "tools/model/rules.def"
       })
    space.expect(
        0, fmt::format(
               "cd \"$SOURCE\"; grep -q '^| `{0}`' docs/reference/judge.md\n"
               "grep -rq '\"{0}\"' test/commands",
               rule));
}

TEST_CASE("an assertion on a length is a precondition, and one on data a bug") {
  const Workspace space("judge");
  CHECK(each(checkBothWays(space, "asserts.c host.c",
                           "--point target --runs 3000")["doubtful"],
             "rule") == Values{"precondition"});
}

TEST_CASE("a recursion with a limit may only overflow for invivo's checks") {
  const Workspace space("judge");
  std::string deep;
  for (int i = 0; i < 9000; ++i)
    deep += "(a ";
  space.write("seeds/deep", deep);
  const std::string way = GENERATE("--point target", "--synthesize target");
  CHECK(each(checkBothWays(space, "limited_depth.c host.c",
                           way + " --corpus seeds --runs 300")["doubtful"],
             "rule") == Values{"larger-frames"});
  // A limit that is too high for the real frames too.
  space.expect(0, "invivo-cc -O1 -DLINE=2000 limited_depth.c host.c -o host");
  space.runOn(1, way + " --corpus seeds --runs 300 -- ./host");
  checkBothWays(space, "large_array.c host.c",
                way + " --corpus seeds --runs 300");
}

TEST_CASE("a program's own function is inner beside its shared library") {
  const Workspace space("judge");
  space.write("input", "RIFF plain");
  space.expect(0, "invivo-cc -O1 -shared -fPIC label.c -o liblabel.so");
  const auto findings = [&](const std::string &flags, int status) {
    space.expect(0,
                 "invivo-cc -O1 tagged.c tagged_host.c ./liblabel.so -o host " +
                     flags);
    return space.runOn(
        status, "--no-synthesize --runs 3000 -- ./host input")["findings"];
  };
  findings("", 0);
  CHECK(each(findings("-DPLANTED=1", 1), "proof") == Values{"input"});
}

TEST_CASE("a length of 0 may stand for a string") {
  const Workspace space("judge");
  const std::string build =
      "invivo-cc -O1 zero_length.c zero_length_host.c -o host";
  const std::string options = "--point count -- ./host";
  space.expect(0, build + " -DPLANTED=1");
  space.runOn(1, options);
  space.expect(0, build);
  CHECK(each(space.runOn(2, options)["doubtful"], "rule") ==
        Values{"refuted-guess"});
}

TEST_CASE("a clean-up has to cope with a failure, whatever its name") {
  const Workspace space("judge");
  CHECK(checkBothWays(space, "shutdown.c shutdown_host.c",
                      "--point target --until exit")["doubtful"]
            .empty());
}

TEST_CASE("giving up for memory, and the host's own allocations, are counted") {
  const Workspace space("judge");
  const Json endings = checkBothWays(
      space, "quits.c careless_host.c",
      "--point target --until exit --fail-allocations")["passed_over"];
  CHECK(endings.contains("gives-up-for-memory"));
  CHECK(endings.contains("host-allocation"));
}

TEST_CASE("a file that the host had begun to read may have been checked") {
  const Workspace space("judge");
  space.write("input", "hello");
  CHECK(each(checkBothWays(space, "rereads.c rereads_host.c",
                           "--point loadFile --until exit")["doubtful"],
             "rule") == Values{"partly-read-file"});
}

TEST_CASE("a crash in excluded code that the host calls is doubtful") {
  const Workspace space("judge");
  const std::string options = "--point target --until exit -- ./host";
  space.expect(0, "invivo-cc -O1 levels.c viewer.c viewer_host.c -o host");
  space.runOn(1, options);
  CHECK(each(space.runOn(0, "--exclude viewer.c " + options)["doubtful"],
             "rule") == Values{"excluded-code"});
}

TEST_CASE("a crash that only a replay of the captured call has is doubtful") {
  const Workspace space("judge");
  const std::string replay =
      "invivo replay --json --until return image.ivi trigger";
  space.write("trigger", "!");
  space.capture("elsewhere.c");
  CHECK(Json::parse(space.output(replay))["replays"][0]["doubtful"]["rule"] ==
        "captured-call-fails");
  space.capture("-DPLANTED=1 elsewhere.c");
  space.expect(1, replay);
}

TEST_CASE("declarations say which number is a buffer's length") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O1 declared.c host.c -o host\n"
                  "invivo-capture -o image.ivi --point byArray --point byBound "
                  "--point byAccess --point byMember -- ./host");
  const Json shown =
      Json::parse(space.output("invivo points --json image.ivi"));
  std::map<std::string, Json> evidence;
  for (const Json &point : shown["points"])
    evidence[point["function"]] = point["evidence"];
  for (const auto &[function, constraint] :
       {std::pair{"byArray", "len(bytes) == b"},
        {"byBound", "len(key) == 16"},
        {"byAccess", "len(bytes) == b"},
        {"byMember", "len(packet->payload) == packet->count"}}) {
    INFO(function << ": " << evidence[function]);
    CHECK_THAT(evidence[function].value(constraint, ""),
               contains("its declaration says so"));
  }
}

TEST_CASE("a leak is placed outside a function that is declared to allocate") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O1 obtains.c host.c -o host");
  space.runOn(0, "--point target -- ./host");
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 obtains.c host.c -o host");
  CHECK(placesOf(space.runOn(1, "--point target -- ./host")["findings"]) ==
        markedIn(space, "obtains.c"));
}

TEST_CASE("only a whole word makes a function a parser") {
  const Workspace space("judge");
  space.write("names.c",
              "#include <string.h>\n"
              "int name_thread(const char *name) { return strlen(name); }\n"
              "int name_read(const char *name) { return strlen(name); }\n");
  space.expect(0, "invivo-cc -c names.c");
  const Json shown = Json::parse(space.output("invivo points --json names.o"));
  REQUIRE(shown["points"].size() == 2);
  for (const Json &point : shown["points"])
    CHECK(point["parser"] == (point["function"] == "name_read"));
}

} // namespace invivo::test
