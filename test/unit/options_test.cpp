#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/engine/planning/job_options.h"
#include "tools/libinvivo/include/invivo/options.h"
#include "tools/protocol/worker_channel.h"

namespace invivo {

namespace {

const Option &optionWith(const std::string &key) {
  return *std::ranges::find(allOptions(), key, &Option::key);
}

Result<Options> typed(const std::string &key, const std::string &text) {
  Json given = Json::object();
  INVIVO_TRY(optionWith(key).set(given, text));
  return readOptions(command::JitFuzz, given);
}

Result<JobOptions> configured(const std::string &toml,
                              Json given = Json::object()) {
  const test::Workspace space;
  space.write("conf/invivo.toml", toml);
  given["config"] = space.path("conf/invivo.toml");
  return readJobOptions(command::JitFuzz, given);
}

} // namespace

TEST_CASE("no command has two options under one flag") {
  for (unsigned bit = 1; bit <= command::Run; bit *= 2) {
    std::set<std::string> names;
    for (const Option &option : allOptions())
      if (const Flag *flag = option.flagOf(bit); flag && !flag->name.empty()) {
        CHECK(names.insert(flag->name).second);
        CHECK_FALSE(flag->help.empty());
      }
  }
}

TEST_CASE("typed numbers keep every digit, and stay in their ranges") {
  CHECK(test::valueOf(typed("runs", "999999999999999999")).runs ==
        999'999'999'999'999'999);
  CHECK(test::valueOf(typed("runs", "1e6")).runs == 1'000'000);
  for (const char *text : {"", "0", "-1", "1.5", "1,000", "10k", "nan", "1e19"})
    CHECK_FALSE(typed("runs", text));
}

TEST_CASE("switches, words and shards are read from text") {
  CHECK_FALSE(test::valueOf(typed("finds_leaks", "true")).findsLeaks);
  CHECK(test::valueOf(typed("returns_null", "null")).returnsNull);
  CHECK(test::valueOf(typed("until", "exit")).until == UntilKind::Exit);
  CHECK(test::valueOf(typed("shard", "08/10")).shard == 8);
  CHECK(test::valueOf(typed("waypoints", "mem,perf")).waypoints ==
        Texts{"mem", "perf"});
  CHECK_FALSE(typed("shard", "3/2"));
}

TEST_CASE("a job refuses another job's option") {
  CHECK_THAT(readOptions(command::Merge, {{"runs", 1}}).error().message,
             test::contains("no option 'runs'"));
}

TEST_CASE("a configuration fills in what the caller leaves out") {
  const JobOptions options = test::valueOf(configured(
      "timeout = 0.5\njobs = 4\nno-leaks = true\nexclude = ['a*']\ndict = "
      "'words'\ncalls = 2\n",
      {{"jobs", 1}, {"exclude", Texts{"b*"}}, {"default_seconds", 60}}));
  CHECK(options.timeoutSeconds == 0.5);
  CHECK(options.jobs == 1);
  CHECK_FALSE(options.findsLeaks);
  CHECK(options.exclude == Texts{"b*", "a*"});
  CHECK(options.dictionary == options.config.parent_path() / "words");
  CHECK(options.seconds == 60);
  CHECK_FALSE(
      test::valueOf(configured("runs = 5", {{"default_seconds", 60}})).seconds);
}

TEST_CASE("a mistake in a configuration's option names its line and remedy") {
  const auto [toml, message] = GENERATE(table<std::string, std::string>(
      {{"\njobs = 0",
        "toml:2: 'jobs': '0' is not a plain number from 1 to 8192"},
       {"timout = 1", "did you mean 'timeout'"},
       {"output = 'x'", "give --output on the command line"},
       {"until = 'exit'", "or set it in a [[point]]"},
       {"jobs = [1, 2]", "takes one value"},
       {"undefined = 'yes'", "not one of: false, true"},
       {"[[point]]\nfunction = 'f'\njobs = 2",
        "move it above the first [[point]]"}}));
  CHECK_THAT(configured(toml).error().message, test::contains(message));
}

TEST_CASE("a worker gets the options as they were given") {
  const Options options = test::valueOf(typed("fails_allocations", "true"));
  CHECK(test::valueOf(
            worker::decodeRequest(worker::encode({{.options = options}})))
            .setup.options.failsAllocations);
}

TEST_CASE("the API's constants and defaults are those of the options") {
  namespace ranges = api::ranges;
  for (const auto &[key, range] : std::map<std::string, ranges::Range>{
           {"calls", ranges::calls},
           {"file_megabytes", ranges::fileMegabytes},
           {"image_megabytes", ranges::imageMegabytes},
           {"seconds", ranges::seconds},
           {"runs", ranges::runs},
           {"seed", ranges::seed},
           {"jobs", ranges::jobs},
           {"shards", ranges::shards},
           {"max_length", ranges::maxLength},
           {"timeout_seconds", ranges::timeoutSeconds},
           {"memory_megabytes", ranges::memoryMegabytes},
           {"max_steps", ranges::maxSteps}})
    CHECK(optionWith(key).range == std::pair(range.least, range.most));
  CHECK(api::CampaignOptions().memoryMegabytes == Options().memoryMegabytes);
  CHECK(api::CaptureOptions().fileMegabytes == Options().fileMegabytes);
  CHECK(api::CaptureOptions().imageMegabytes == Options().imageMegabytes);
}

} // namespace invivo
