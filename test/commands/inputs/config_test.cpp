// Configurations: ours in TOML, and AFLive's in JSON.
#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/model/formats/config_file.h"

namespace invivo::test {
namespace {

void capturePacket(const Workspace &space, const std::string &flags = "") {
  space.expect(0, "invivo-cc -O2 packet.c -o host " + flags +
                      "\ninvivo-capture -o image.ivi --config packet.toml -- "
                      "./host");
}

/// `line` is added to a point, as the file's third.
std::string mistakeFor(const Workspace &space, const std::string &line) {
  space.write("bad.toml", "[[point]]\nfunction = \"decode\"\n" + line + "\n");
  const Outcome outcome = space.expect(
      2, "invivo-jit-fuzz image.ivi --runs 1 -o out --config bad.toml");
  CHECK(!space.exists("out"));
  return outcome.err;
}

} // namespace

TEST_CASE("a configuration chooses the calls, the arguments and their bounds") {
  const Workspace space("config");
  capturePacket(space);
  std::vector<std::string> versions;
  for (const Json image = space.inspect();
       const Json &call : image["snapshots"])
    versions.push_back(call["arguments"][1]["value"]);
  CHECK(versions == std::vector<std::string>{"18", "19", "20"});
  const std::string options = "--runs 30000 --config packet.toml";
  CHECK(space.fuzz(0, options)["doubtful"].empty());
  capturePacket(space, "-DPLANTED=1");
  REQUIRE(space.fuzz(1, options)["findings"].size() == 1);
  CHECK(space.output("cat out/findings/*/arguments/stream__level") == "7\n");
  CHECK(space.output("invivo replay image.ivi out/findings/*/input || true") ==
        space.output("cat out/findings/*/report.txt"));
}

TEST_CASE("a configuration sets options, and the command line overrules it") {
  const Workspace space;
  space.write("settings/inputs/one", "only in the seeds");
  space.write("settings/invivo.toml",
              "runs = 70\nseed = 5\ncorpus = ['inputs']\n"
              "calls = 1\ntime = 600\n");
  space.expect(0, "invivo-cc plain.c host.c -o host");
  const auto run = [&](const std::string &options) {
    return Json::parse(space.output(
        "invivo run --json --point target --config settings/invivo.toml " +
        options + " -- ./host"));
  };
  const Json summary = run("");
  CHECK(summary["executions"] == 70);
  CHECK(summary["seed"] == 5);
  CHECK(run("--runs 20")["executions"] == 20);
  CHECK_THAT(
      space.output(
          "invivo run --point target --config <(echo runs = 30) -- ./host"),
      contains("30 executions"));
  space.expect(125, "invivo-capture -o '' --point target -- ./host");
  CHECK_THAT(space
                 .expect(2, "rm -r settings/inputs\n"
                            "invivo-jit-fuzz invivo-out/image.ivi --config "
                            "settings/invivo.toml")
                 .err,
             contains("the corpus 'settings/inputs' is not a folder"));
}

TEST_CASE("a mistake comes with its file, its line and the near names") {
  const Workspace space("config");
  capturePacket(space);
  const std::string tie = "'len(stream->next) == stream->left', ";
  for (const auto &[line, message] : std::map<std::string, std::string>{
           {"constraint = []", "did you mean 'constraints'?"},
           {"until = 'exits'", "did you mean 'exit'?"},
           {"fuzz = ['strem']", "did you mean 'stream'?"},
           {"fuzz = ['stream->levle']", "did you mean 'level'?"},
           {"fuzz = []", "'fuzz' is empty"},
           {"fuzz = [1]", "needs text in quotes"},
           {"fuzz = [\u201cversion\u201d]", "straight quotes"},
           {"when = ['verson > 1']", "did you mean 'version'?"},
           {"valid = ['results > 1']", "did you mean 'result'?"},
           {"constraints = ['version = 1']", "compare with =="},
           {"constraints = ['version + 1 < 9']", "no arithmetic"},
           {"constraints = ['version > 30', 'version < 25']",
            "'version < 25' contradicts the constraints before it"},
           {"constraints = [" + tie + "'stream->left < 3']",
            "contradicts the captured call, in which stream->left is 6"},
           {"a" + std::string(9000, ' ') + "= 1", "longer than the limit"}}) {
    INFO(line);
    CHECK_THAT(mistakeFor(space, line),
               contains("bad.toml:3: ") && contains(message));
  }
  space.write("bad.toml", "\n[[point]]\nfunction = 'decod'\n");
  for (const std::string &message :
       {space.expect(2, "invivo-jit-fuzz image.ivi --config bad.toml").err,
        space.expect(125, "invivo-capture --config bad.toml -- ./host").err})
    CHECK_THAT(message, contains("bad.toml:3: ") && contains("mean 'decode'?"));
}

TEST_CASE("a condition that no call meets is explained") {
  const Workspace space("config");
  space.expect(0, "invivo-cc packet.c -o host; sed -i s/17/99/ packet.toml");
  CHECK_THAT(
      space.expect(125, "invivo-capture --config packet.toml -- ./host").err,
      contains("none of 20 calls of 'decode' satisfied its 'when'"));
}

TEST_CASE("a configuration reads the same however it was saved") {
  const Workspace space("config");
  const std::string name = GENERATE("packet.toml", "samples.json");
  const auto textsOf = [&](const std::string &file) {
    const PointConfig point =
        valueOf(readConfig(space.path(file))).points.front();
    std::string texts =
        point.function + point.origin.substr(point.origin.rfind(':'));
    for (const Rule &rule : point.rules.constraints)
      texts += rule.text;
    return texts +
           std::to_string(
               point.afllive.value_or(AfliveRules()).constraints.size());
  };
  for (const char *filter :
       {R"(sed 's/$/\r/')", "iconv -t UTF-16", R"(sed '1s/^/\xef\xbb\xbf/')",
        R"(sed 's/^/\t/')"}) {
    space.expect(0, fmt::format("{} <{} >saved", filter, name));
    CHECK(textsOf("saved") == textsOf(name));
  }
}

TEST_CASE("an AFLive configuration is captured and fuzzed") {
  const Workspace space("config");
  for (const int planted : {0, 1}) {
    space.expect(
        0, fmt::format("invivo-cc -DPLANTED={} samples.c -o host", planted));
    const Outcome outcome = space.expect(
        planted, "invivo run --config samples.json --runs 5000 --seed 1 "
                 "--json -- ./host");
    CHECK_THAT(outcome.err,
               contains("did not reach 1 of the configuration's 2"));
    CHECK(Json::parse(outcome.out)["points"][0]["constraints"] ==
          Json::array({"len(samples) == count", "len(samples) <= 32",
                       "gain >= 0", "gain <= 3"}));
  }
}

TEST_CASE("a mistake in an AFLive configuration comes with its line") {
  const Workspace space("config");
  for (const auto &[edit, message] : std::map<std::string, std::string>{
           {R"(9s/"le"/"lt"/)", ":9: 'rel' has to be"},
           {R"(10s/rhs/rsh/)", ":10: a constraint has no key 'rsh'"},
           {R"(8s/},/}/)", ":9: malformed JSON"}}) {
    space.expect(0, fmt::format("sed '{}' samples.json >bad.json", edit));
    CHECK_THAT(
        space.expect(125, "invivo-capture --config bad.json -- true").err,
        contains("bad.json" + message));
  }
  space.write("bad.json", "{\"a\":" + std::string(100'000, '['));
  CHECK_THAT(space.expect(125, "invivo-capture --config bad.json -- true").err,
             contains("nested more than 32 deep"));
}

} // namespace invivo::test
