// A finding is shown by the strongest way in, and without invivo.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

const std::string labels =
    "invivo-cc -O2 -DPLANTED=1 label.c label_host.c -o host";
const std::string script = "PATH=/usr/bin:/bin out/findings/*/reproduce/run";

Json onlyFinding(const Workspace &space, const std::string &options) {
  const Json findings = space.runOn(1, options)["findings"];
  REQUIRE(findings.size() == 1);
  return findings[0];
}

/// The fix goes into another checkout, whose name needs quoting.
void checkScript(const Workspace &space, const std::string &library) {
  CHECK_THAT(space.expect(1, script).err,
             contains("AddressSanitizer: heap-buffer-overflow"));
  space.expect(0, "mkdir \"it's fixed\"; cp *.c *.cpp *.h \"it's fixed\"\n"
                  "sed -i 's/+ PLANTED//' \"it's fixed\"/" +
                      library + "\nPROJECT=\"it's fixed\" " + script);
}

} // namespace

TEST_CASE("an inner function's crash is a finding if the public call has it") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O2 chunks.c host.c -o host");
  CHECK(
      each(space.runOn(0, "--runs 2000 --point mixChunk -- ./host")["doubtful"],
           "rule") == Values{"inner-function"});
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 chunks.c host.c -o host");
  const Json finding =
      onlyFinding(space, "--runs 2000 --point mixChunk -- ./host");
  CHECK(finding["point"] == "target");
  CHECK(finding["function"] == "mixChunk");
  space.expect(1, "invivo replay out/image.ivi out/findings/*/input");
}

TEST_CASE("a reproducer makes the public calls that led to the captured one") {
  const Workspace space("judge");
  space.expect(0, labels);
  CHECK(onlyFinding(space, "--point labelSet -- ./host")["proof"] == "call");
  CHECK_THAT(space.output("cat out/findings/*/reproduce/calls.c"),
             contains("labelNew(12)") && !contains("labelFree"));
  checkScript(space, "label.c");
  space.expect(2, "echo '#error' >>label.c; " + script);

  // Its user may have made a test of it.
  space.expect(1, "echo '// mine' >>$(echo out/findings/*/reproduce/calls.c)\n"
                  "invivo-jit-fuzz out/image.ivi -o out --runs 9");
  space.expect(1,
               "echo stale >$(echo out/findings/*/input)\n"
               "invivo-jit-fuzz out/image.ivi -o out --runs 99 --corpus seeds");
  space.expect(0, "grep mine out/findings/*/reproduce/calls.c; test -x "
                  "out/findings/*/reproduce/run");
}

TEST_CASE("a reproducer runs the host where a file holds the data") {
  const Workspace space("judge");
  space.write("my input", "hello");
  space.expect(0, labels + "; ln -s 'my input' link");
  const std::string input = GENERATE("'my input'", "link");
  CHECK(onlyFinding(space, "--point labelSet --source-root . -- ./host " +
                               input + " -o$PWD/log")["proof"] == "input");
  space.write("log", "mine");
  CHECK(space.output("cat out/findings/*/reproduce/changed-file") == "!");
  checkScript(space, "label.c");
  CHECK(space.read("my input") == "hello");
  CHECK(space.read("log") == "mine");
}

TEST_CASE("a host's handler does not hide a fault from its reproducer") {
  const Workspace space("judge");
  space.write("input", "hello");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 wild.c catches_host.c -o host");
  CHECK(onlyFinding(space, "--point target -- ./host input")["proof"] ==
        "input");
  CHECK_THAT(space.expect(1, script).err, contains("AddressSanitizer: SEGV"));
}

TEST_CASE("a reproducer of synthesized calls makes their objects") {
  const Workspace space("judge");
  space.expect(0, labels);
  space.write("seeds/plus", "++");
  const Json findings =
      space.runOn(1, "--synthesize labelAppend -- ./host")["findings"];
  CHECK(each(findings, "proof").contains("sequence"));
  space.expect(0, "rm -r $(dirname $(grep -L '#0 .* labelAppend' "
                  "out/findings/*/report.txt) none) || true");
  checkScript(space, "label.c");
}

TEST_CASE("a reproducer follows fields, and passes an object by address") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 tree.c tree_host.c -o host");
  onlyFinding(space, GENERATE("--point leafSet -- ./host",
                              "--point treeLoad -- ./host"));
  checkScript(space, "tree.c");
}

TEST_CASE("a reproducer passes a constant, and a struct of the host's own") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 -Wno-int-conversion scan.c "
                  "scan_host.c -o host");
  onlyFinding(space, GENERATE("--point scanWith -- ./host",
                              "--point scanInto -- ./host"));
  checkScript(space, "scan.c");
}

TEST_CASE("a reproducer shows a lack of memory that several blocks add up to") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 hoards.c host.c -o host");
  CHECK(onlyFinding(space, "--point target -- ./host")["kind"] ==
        "out-of-memory");
  CHECK_THAT(space.expect(1, script).err, contains("out-of-memory"));
  space.expect(0, "sed -i 's/PLANTED/0/' hoards.c; " + script);
}

TEST_CASE("a reproducer of a member function is in C++") {
  const Workspace space("judge");
  space.expect(0,
               "invivo-c++ -O2 -DPLANTED=1 reader.cpp reader_host.cpp -o host");
  onlyFinding(space, "--point feed -- ./host");
  checkScript(space, "reader.cpp");
}

TEST_CASE("a finding says why it has no reproducer") {
  const Workspace space("judge");
  space.expect(0, "invivo-cc -O2 -DPLANTED=1 chunks.c host.c -o host");
  onlyFinding(space, "--runs 2000 --point mixChunk --constraint "
                     "'len(chunk) == size' -- ./host");
  space.expect(1, "test -e out/findings/*/reproduce");
  CHECK_THAT(space.output("jq -r .reproduction out/findings/*/finding.json"),
             contains("no header offers 'mixChunk'"));
}

} // namespace invivo::test
