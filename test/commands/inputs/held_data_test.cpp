// Data that no argument plainly is, and other ways to make a call.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

Json runHost(const Workspace &space, int status,
             const std::string &options = "") {
  space.expect(
      status,
      "rm -rf out; invivo run -o out --seed 1 --runs 30000 --no-synthesize " +
          options + " -- ./host");
  return Json::parse(space.read("out/summary.json"));
}

/// Leaves the folder of the build with the bug.
Json checkHeldTwins(const Workspace &space, const std::string &build) {
  space.expect(0, build + " -O1 -o host");
  const Json clean = runHost(space, 0);
  CHECK(clean["doubtful"].empty());
  CHECK(clean["not_fuzzed"].empty());
  space.expect(0, build + " -O1 -o host -DPLANTED=1");
  Json summary = runHost(space, 1);
  CHECK(summary["findings"].size() == 1);
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
  return summary;
}

} // namespace

TEST_CASE("what a C++ stream holds is fuzzed, and can grow") {
  const std::string way = GENERATE("", "-DWRITTEN -stdlib=libc++");
  checkHeldTwins(Workspace("held"),
                 "invivo-c++ stream.cpp stream_host.cpp " + way);
}

TEST_CASE("containers and iterators of both C++ libraries are fuzzed") {
  const Workspace space("held");
  const std::string build =
      fmt::format("invivo-c++ -std=c++20 -O1 -stdlib={} containers.cpp "
                  "containers_host.cpp -o host",
                  GENERATE("libstdc++", "libc++"));
  space.expect(0, build);
  const Json summary = runHost(space, 0);
  CHECK(
      each(summary["points"], "function") ==
      Values{"takeRange", "takeSpan", "takeString", "takeVector", "takeView"});
  CHECK(summary["doubtful"].empty());
  space.expect(0,
               build + " -DPLANTED=1; invivo-capture -o image.ivi -- ./host");
  space.write("seeds/long", std::string(60, '!'));
  for (const std::string point : {"takeRange", "takeString", "takeView"})
    space.fuzz(1, "--runs 20 --corpus seeds --point " + point);
}

TEST_CASE("the data behind a callback is fuzzed") {
  const std::string host = GENERATE("callback_host.c", "constant_host.c");
  checkHeldTwins(Workspace("held"), "invivo-cc callback.c " + host);
}

TEST_CASE(
    "a buffer in a struct with other state is fuzzed, also in a new capture") {
  const Workspace space("held");
  checkHeldTwins(space, "invivo-cc job.c job_host.c");
  space.expect(1, "invivo-capture -o again.ivi -- ./host\n"
                  "invivo replay again.ivi out/findings/*/input");
}

TEST_CASE("a pointer that is left over in an unset struct leads to no data") {
  const Workspace space("held");
  space.expect(0, "invivo-cc -O1 unset.c unset_host.c -o host");
  CHECK(each(runHost(space, 0)["points"], "function") == Values{"decoderFeed"});
}

TEST_CASE("a length may count from an offset") {
  checkHeldTwins(Workspace("held"), "invivo-cc slice.c slice_host.c");
}

TEST_CASE(
    "a length may be 0 for the usual size, or a string's size by chance") {
  const Workspace space("held");
  space.expect(0, "invivo-cc -O1 lengths.c lengths_host.c -o host");
  const Json doubtful = runHost(space, 0)["doubtful"];
  CHECK(each(doubtful, "function") == Values{"commandNext", "tileWrite"});
  CHECK(each(doubtful, "rule") == Values{"assumed-size", "assumed-size"});
}

TEST_CASE("an array of structs is fuzzed") {
  checkHeldTwins(Workspace("held"), "invivo-cc records.c records_host.c");
}

TEST_CASE("a function that reads standard input by itself is a point") {
  const Workspace space("held");
  space.expect(
      0, "invivo-cc -O1 -DPLANTED=1 reads_input.c reads_input_host.c -o host");
  space.expect(
      1, "echo hello | invivo run -o out --seed 1 --runs 30000 --no-synthesize "
         "--point countWords -- ./host");
}

TEST_CASE("an integer is fuzzed if its function checks it") {
  const Workspace space("held");
  const std::string build = "invivo-cc -O1 numbers.c numbers_host.c -o host";
  space.expect(0, build);
  const Json clean = runHost(space, 0);
  CHECK(each(clean["points"], "function") == Values{"widthAt"});
  CHECK(clean["doubtful"].empty());
  space.expect(0, build + " -DPLANTED=1");
  CHECK(each(runHost(space, 1)["findings"], "function") == Values{"widthAt"});
}

TEST_CASE("an integer that only some data leaves unchecked is doubted") {
  const Workspace space("held");
  space.expect(0,
               "invivo-cc -O1 partly_checked.c partly_checked_host.c -o host");
  CHECK(each(runHost(space, 0)["doubtful"], "function") == Values{"measure"});
}

TEST_CASE("a streaming parser gets its data in pieces, until it fails") {
  const Workspace space("held");
  checkHeldTwins(space, "invivo-cc lexer.c lexer_host.c");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("the bytes in each call"));
  CHECK_THAT(space.expect(1, "out/findings/*/reproduce/run").err,
             contains("AddressSanitizer: heap-buffer-overflow"));
}

TEST_CASE("a function that is meant for one call gets no second") {
  const Workspace space("held");
  space.expect(0, "invivo-cc -O1 loader.c lexer_host.c -o host");
  CHECK(runHost(space, 0)["points"][0]["fuzz"] == Json::array({"data"}));
}

TEST_CASE(
    "data that an earlier call has checked is not changed behind its back") {
  const Workspace space("held");
  space.expect(0, "invivo-cc -O1 checked.c checked_host.c -o host");
  CHECK(each(runHost(space, 0)["points"], "function") == Values{"digitsLoad"});
}

} // namespace invivo::test
