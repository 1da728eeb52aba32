#include "tools/commands/fuzzing.h"

#include "tools/commands/capturing.h"
#include "tools/commands/progress.h"

#include <fmt/core.h>

#include <charconv>

namespace invivo::console {

namespace {

void readShard(const std::string &text, api::CampaignOptions &options) {
  const std::vector<std::string> parts = CLI::detail::split(text, '/');
  const auto read = [](const std::string &digits, std::uint64_t &number) {
    const char *end = digits.data() + digits.size();
    const auto [rest, error] = std::from_chars(digits.data(), end, number);
    return rest == end && error == std::errc();
  };
  if (parts.size() != 2 || !read(parts[0], options.shard) ||
      !read(parts[1], options.shards) || options.shard < 1 ||
      options.shard > options.shards ||
      static_cast<double>(options.shards) > api::ranges::shards.most)
    throw CLI::ValidationError(
        "--shard", fmt::format("'{}' is not I/N, with I from 1 to N and N at "
                               "most {}; the first of four shards is 1/4",
                               text, api::ranges::shards.most));
}

} // namespace

void addCampaignOptions(CLI::App &app, api::CampaignOptions &options) {
  app.add_option("--time", options.seconds,
                 "How long to fuzz, not counting compilation")
      ->type_name("SECONDS")
      ->check(numberFrom(api::ranges::seconds));
  app.add_option("--runs", options.runs, "How many executions to make")
      ->type_name("N")
      ->check(numberFrom(api::ranges::runs));
  app.add_option("--seed", options.seed, "With --runs, makes the result repeat")
      ->type_name("N")
      ->check(numberFrom(api::ranges::seed));
  app.add_option("--jobs", options.jobs,
                 "Workers that fuzz at once (default: 1)")
      ->type_name("N")
      ->check(numberFrom(api::ranges::jobs));
  app.add_option("--corpus", options.corpusFolders,
                 "More inputs to start from; only read; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--dict", options.dictionary, "A libFuzzer or AFL dictionary")
      ->type_name("FILE");
  app.add_option("--max-len", options.maxLength,
                 "The longest input (default: the longest seed, or 4096)")
      ->type_name("BYTES")
      ->check(numberFrom(api::ranges::maxLength));
  addTimeoutOption(app, options.timeoutSeconds, "5");
  app.add_option("--memory", options.memoryMegabytes,
                 "What one execution may allocate (default: 2048)")
      ->type_name("MB")
      ->check(numberFrom(api::ranges::memoryMegabytes));
  app.add_option_function<std::string>(
         "--out-of-memory",
         [&](const std::string &word) { options.returnsNull = word == "null"; },
         "What an allocation beyond that gives (default: finding)")
      ->type_name("")
      ->check(CLI::IsMember({"finding", "null"}));
  app.add_flag("--fail-allocations", options.failsAllocations,
               "Also make each allocation fail in turn");
  app.add_flag("--undefined", options.checksUndefined,
               "Also find signed overflow and oversized shifts");
  addLeaksOption(app, options.findsLeaks);
  app.add_option("--synthesize", options.synthesized,
                 "Fuzz a function that the host never called, or with auto, "
                 "all public ones too; repeatable")
      ->type_name("FUNCTION")
      ->allow_extra_args(false);
  app.add_option("--waypoints", options.waypoints,
                 "Steer by these too: slow, perf, mem, cmp, valid, or your own")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--diff", options.diff,
                 "Steer towards this change, from git diff or diff -u")
      ->type_name("FILE")
      ->check(notEmpty);
  addSourceRootOption(app, options.sourceRoot);
  addUntilOptions(app, options.until, options.maxSteps, "auto");
  addConstraintOption(app, options.constraints);
}

void addFuzzOptions(CLI::App &app, FuzzOptions &options) {
  app.add_option("-o,--output", options.output,
                 "The folder for the results (default: invivo-out)")
      ->type_name("DIR");
  addExcludeOption(app, options.exclude);
  addCampaignOptions(app, options);
  app.add_option_function<std::string>(
         "--shard", [&](const std::string &text) { readShard(text, options); },
         "Take the Ith share, from 1, of work that N campaigns divide")
      ->type_name("I/N");
  app.add_option("--exchange", options.exchange,
                 "A shared folder through which shards trade inputs")
      ->type_name("DIR")
      ->check(notEmpty);
  app.add_flag("--json", options.wantsJson, "Print summary.json as the result");
}

int fuzz(const FuzzOptions &options) {
  ProgressDisplay progress;
  const auto onFinding = [&](const api::Finding &finding) {
    progress.clear();
    if (finding.counts())
      show(finding.report + '\n');
  };
  const auto onNote = [&](const std::string &note) {
    progress.clear();
    say(note);
  };
  const auto onCaptured = [&](const api::Capture &capture) {
    setHostRunning(false);
    progress = {};
    sayWhatIsSaved(capture);
  };
  setHostRunning(options.capture.has_value());
  api::Task<api::Results> campaign = api::fuzz(options);
  follow(campaign, {[&](const api::Progress &now) { progress.show(now); },
                    onFinding, onNote, onCaptured});
  progress.clear();
  const auto results = finish(std::move(campaign));
  if (!results || !print(*results, options.wantsJson))
    return CouldNotRun;
  return results->findings.empty() ? NoFinding : Findings;
}

} // namespace invivo::console
