// Earlier findings are not lost, and secrets are not passed on.
#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "typesys/support/compression.h"

namespace invivo::test {
namespace {

void findBoth(const Workspace &space) {
  space.expect(0,
               "invivo-cc -O1 -DPLANTED=1 indirect.c indirect_host.c -o host");
  space.runOn(1, "--point parsePlain -- ./host words");
  space.expect(1, "invivo run -o out --runs 200 --corpus seeds --point decode "
                  "-- ./host words");
}

/// With what is compressed in it, and the rest.
std::string unpackedFrames(const std::string &bytes) {
  std::string all = bytes;
  for (const std::string_view frame : findCompressedParts(bytes))
    if (const auto inner = decompress(frame); inner && *inner != bytes)
      all += unpackedFrames(*inner);
  return all;
}

Json findingsIn(const Workspace &space) {
  return Json::parse(space.read("out/summary.json"))["findings"];
}

} // namespace

TEST_CASE(
    "a run on another point keeps the earlier findings, and their image") {
  const Workspace space("verdicts");
  findBoth(space);
  CHECK(findingsIn(space).size() == 2);
  CHECK(space
            .expect(1, "grep -h '^    invivo replay' out/findings/*/report.txt "
                       "| sh | grep -c ^SUMMARY")
            .out == "2\n");
  CHECK_THAT(space.expect(1, "invivo check out").out,
             contains("2 remaining, 0 new;"));
}

TEST_CASE("a damaged summary loses no finding, and a newer one is left alone") {
  const Workspace space("verdicts");
  findBoth(space);
  const Values ids = each(findingsIn(space), "id");
  for (const std::string damage : {"truncate -s 40", "rm"}) {
    space.expect(
        1,
        damage +
            " out/summary.json\ninvivo-jit-fuzz out/image.ivi -o out --runs 1");
    CHECK(each(findingsIn(space), "id") == ids);
  }
  space.write("out/summary.json", R"({"version": 2})");
  space.expect(2, "invivo-jit-fuzz out/image.ivi -o out --runs 1");
  CHECK(space.read("out/summary.json") == R"({"version": 2})");
}

TEST_CASE("invivo-ci leaves a busy folder alone") {
  const Workspace space;
  space.expect(0, "invivo-cc plain.c host.c -o host");
  space.runOn(0, "--point target -- ./host");
  const std::string before = space.output("ls out");
  CHECK_THAT(
      space.expect(2, "flock out invivo-ci -o out --runs 10 -- ./host").err,
      contains("another campaign is using 'out'"));
  CHECK(space.output("ls out") == before);
}

TEST_CASE("exports and reports hold no copy of a variable that is not needed") {
  Workspace space("scaling");
  const std::string token = "ghp-Zq81xKv0Tt7LmW24";
  const std::string other = "9fYb3Ue6RcH1sDo5NjA8pXw2";
  const std::string mode = "strict-and-careful";
  space.set("TOKEN", token);
  space.set("OTHER_TOKEN", other);
  space.set("MODE", mode);
  space.set("TESTS", "./././host");
  space.expect(0,
               "invivo-cc -O0 -DPLANTED=1 copies_environment.c host.c -o host");
  space.runOn(1, "--point target -- sh -c '$TESTS \"--key=$TOKEN\"'");
  space.expect(1, "grep -r $TOKEN out/findings out/*.{html,json,sarif}");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("./././host") && contains("--key=$TOKEN"));

  CHECK_THAT(space.output("invivo export --libfuzzer out/image.ivi -o targets"),
             contains("and the value of MODE\n"));
  const std::string held = unpackedFrames(space.read("targets/target"));
  CHECK(held.find(mode) != std::string::npos);
  CHECK(held.find(token.substr(0, 12)) == std::string::npos);
  CHECK(held.find(token.substr(8)) == std::string::npos);
  CHECK(held.find(other.substr(0, 16)) == std::string::npos);
  CHECK_THAT(space.run("targets/target seeds/!").err,
             contains("heap-buffer-overflow"));
}

TEST_CASE("a failed test's command is shown without a script's own secret") {
  const Workspace space;
  space.write("fails.c", "int main(void) { return 3; }");
  space.write("suite", "export TOKEN=Zq81xKv0Tt7LmW24\n"
                       "./fails --key=$TOKEN; ./host");
  space.expect(0,
               "invivo-cc fails.c -o fails; invivo-cc plain.c host.c -o host");
  CHECK(space.runOn(0, "--point target -- sh suite")["host_failures"] ==
        Json{"'./fails --key=$TOKEN' ended with status 3"});
  space.expect(1, "grep Zq81xKv0 out/*.{html,json,sarif}");

  // Nor is the captured command's own, where that has no code from invivo-cc.
  space.expect(0,
               "export KEY=9fYb3Ue6RcH1sDo5\n"
               "printf '#!/bin/sh\\n./host; exit 4' >run-$KEY; chmod +x run-*\n"
               "invivo run -o other --runs 10 --point target -- ./run-$KEY");
  CHECK(Json::parse(space.read("other/summary.json"))["host_failures"] ==
        Json{"'./run-$KEY' ended with status 4"});
}

TEST_CASE("a fuzzed number is shown without a variable's value") {
  Workspace space("scaling");
  space.set("PIN", "482917365501");
  space.write("pin.toml",
              "[[point]]\nfunction = 'unlock'\nfuzz = ['pin', 'data']\n");
  space.expect(0, "invivo-cc -O0 -DPLANTED=1 takes_pin.c -o host");
  space.runOn(1, "--config pin.toml -- ./host");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("pin = $PIN"));
  space.expect(
      1, "grep $PIN out/findings/*/{*.json,*.txt} out/*.{html,json,sarif}");
}

TEST_CASE("a report that a user has edited is kept as it is") {
  const Workspace space;
  const std::string edit = GENERATE(
      as<std::string>(), "echo 'Triage: ours' >>report.txt",
      "sed -i s/close/hidden/ report.txt", "sed -i '/^SUMMARY/d' report.txt",
      "sed -i '/^SUMMARY/!d' report.txt",
      R"(echo '{"version": 1}' >finding.json)");
  const std::string fixture = GENERATE("v10", "v11");
  INFO(fixture << ": " << edit);
  space.expect(
      0, fmt::format("cp -r \"$SOURCE\"/test/fixtures/{}/{{out,image.ivi}} .\n"
                     "cd out/findings/*; {}",
                     fixture, edit));
  const std::string report = space.output("cat out/findings/*/report.txt");
  space.expect(1, "invivo report out");
  CHECK(Json::parse(space.read("out/findings.sarif"))["runs"][0]["results"][0]
                                                     ["properties"]["report"] ==
        report);
  // A merge only replaces the command.
  space.expect(1, "invivo merge -o all out --image image.ivi");
  const std::string rest = "sed '/^Its ID is/,+2d' ";
  CHECK(space.output(rest + "all/findings/*/report.txt") ==
        space.output(rest + "out/findings/*/report.txt"));
}

TEST_CASE("a refused path is shown without a variable's value") {
  Workspace space("omissions");
  space.set("TOKEN", "Zq81xKv0Tt7LmW24");
  space.expect(0, "mkdir folder; touch folder/$TOKEN\n"
                  "invivo-cc -O1 opens_named.c host.c -o host");
  CHECK(space.runOn(0, "--point target -- ./host")["refusals"][0]["path"] ==
        "folder/$TOKEN");
  space.expect(1, "grep $TOKEN out/*.{html,json,sarif}");
}

TEST_CASE("a variable whose value is in the input is named") {
  const Workspace space("omissions");
  space.expect(0, "invivo-cc -O0 opened.c opened_host.c -o host\n"
                  "echo 'Bearer Zq81xKv0Tt7LmW24' >input");
  CHECK(space.runOn(0, "-- ./host input")["notes"].empty());
  CHECK_THAT(
      space.runOn(0, "-- env TOKEN=Zq81xKv0Tt7LmW24 ./host input")["notes"]
          .dump(),
      contains("holds the value of TOKEN"));
}

TEST_CASE(
    "the names of Automake's tests are no secret, but make's other flags are") {
  const Workspace space("omissions");
  space.expect(0, "invivo-cc -O0 opened.c opened_host.c -o host\n"
                  "echo 'reads-a-long-document Zq81xKv0Tt7LmW24' >input");
  const auto notesWith = [&](const std::string &flags) {
    space.write("Makefile", "check:\n\t./host input\n");
    return space
        .runOn(0, "-- make check 'TEST_LOGS=a.log reads-a-long-document.log' " +
                      flags)["notes"]
        .dump();
  };
  CHECK(notesWith("") == "[]");
  CHECK_THAT(notesWith("KEY=Zq81xKv0Tt7LmW24"), contains("holds the value of"));
}

TEST_CASE("a printed command works when it is pasted, whatever the path") {
  Workspace space("verdicts");
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 turned_aside.c host.c -o host");
  space.write("seeds/trigger", "!");
  for (const std::string folder : {"-out", "it's $here", "line\nbreak \xff"}) {
    space.set("FOLDER", folder);
    CHECK_THAT(space
                   .expect(1, "invivo run --output=\"$FOLDER\" --runs 20 "
                              "--corpus seeds -- ./host >said || true\n"
                              "tail -n 1 said | bash")
                   .out,
               contains("heap-buffer-overflow"));
  }
}

} // namespace invivo::test
