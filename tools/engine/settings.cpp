#include "tools/engine/settings.h"

#include "tools/libinvivo/config/config_file.h"
#include "tools/libinvivo/installation.h"

namespace invivo::engine {
namespace {

namespace ranges = api::ranges;

static_assert(ranges::timeoutSeconds.least == Limits::shortestTimeout &&
              ranges::timeoutSeconds.most == Limits::longestTimeout &&
              ranges::memoryMegabytes.most == Limits::mostMemory &&
              ranges::maxSteps.most == Until::mostSteps &&
              ranges::maxLength.most == worker::maxInputSize);

struct Number {
  const char *name;
  std::optional<double> value;
  ranges::Range range;
};

Result<> checkNumbers(std::initializer_list<Number> numbers) {
  for (const auto &[name, value, range] : numbers)
    if (value && !(*value >= range.least && *value <= range.most))
      return fail("'{}' is {}; give a number from {} to {}", name, *value,
                  range.least, range.most);
  return {};
}

Result<ConfigFile> configAt(const std::string &path,
                            const Exclusions &excluded) {
  ConfigFile config =
      path.empty() ? ConfigFile() : INVIVO_TRY(readConfig(path));
  std::ranges::copy(excluded, std::back_inserter(config.excluded));
  return config;
}

/// CampaignOptions and ReplayOptions name these alike.
template <class Settled>
Result<Settled> settleRun(const api::RunOptions &run,
                          const Exclusions &excluded) {
  INVIVO_TRY(checkNumbers(
      {{"max_steps", run.maxSteps, ranges::maxSteps},
       {"timeout_seconds", run.timeoutSeconds, ranges::timeoutSeconds}}));
  ConfigFile config = INVIVO_TRY(configAt(run.config, excluded));
  Settled settled;
  settled.code = pathsOf(run.code);
  settled.points = run.points;
  settled.config = std::move(config.points);
  settled.accepted = std::move(config.accepted);
  settled.excluded = std::move(config.excluded);
  settled.constraints = run.constraints;
  if (run.until)
    settled.until.kind = run.until == api::Until::Return ? UntilKind::Return
                         : run.until == api::Until::Exit ? UntilKind::Exit
                                                         : UntilKind::Auto;
  settled.until.steps = run.maxSteps.value_or(0);
  settled.checksUndefined = run.checksUndefined;
  settled.findsLeaks = run.findsLeaks;
  return settled;
}

} // namespace

std::vector<Path> pathsOf(const std::vector<std::string> &names) {
  return {names.begin(), names.end()};
}

Result<CaptureOptions>
settle(const api::Excluding<api::CaptureOptions> &options,
       Acceptances &accepted) {
  if (options.command.empty())
    return fail("'command' is empty; give the program to run");
  INVIVO_TRY(checkNumbers(
      {{"calls", options.calls, ranges::calls},
       {"file_megabytes", options.fileMegabytes, ranges::fileMegabytes},
       {"image_megabytes", options.imageMegabytes, ranges::imageMegabytes}}));
  ConfigFile config = INVIVO_TRY(configAt(options.config, options.exclude));
  accepted.merge(config.accepted);
  return CaptureOptions{.command = options.command,
                        .points = options.points,
                        .config = std::move(config.points),
                        .excluded = std::move(config.excluded),
                        .callsPerPoint = options.calls,
                        .imageMegabytes = options.imageMegabytes,
                        .fileMegabytes = options.fileMegabytes,
                        .image = options.image,
                        .runtimeLibrary = runtimeLibraryPath(),
                        .workingFolder = options.workingFolder,
                        .environment = options.environment,
                        .isPortable = options.isPortable};
}

Result<CampaignOptions>
settle(const api::Excluding<api::CampaignOptions> &options) {
  if (options.images.empty() == !options.capture)
    return fail("give either 'images' or 'capture', to say what to fuzz");
  INVIVO_TRY(checkNumbers(
      {{"seconds", options.seconds, ranges::seconds},
       {"runs", options.runs, ranges::runs},
       {"seed", options.seed, ranges::seed},
       {"jobs", options.jobs, ranges::jobs},
       {"shards", options.shards, ranges::shards},
       {"shard", options.shard, {1, static_cast<double>(options.shards)}},
       {"max_length", options.maxLength, ranges::maxLength},
       {"memory_megabytes", options.memoryMegabytes,
        ranges::memoryMegabytes}}));
  CampaignOptions settled =
      INVIVO_TRY(settleRun<CampaignOptions>(options, options.exclude));
  settled.images = pathsOf(options.images);
  settled.output = options.output;
  settled.vouchesForPoints = options.vouchesForPoints;
  settled.synthesized = options.synthesized;
  settled.seconds = options.seconds;
  settled.runs = options.runs;
  settled.seed = options.seed;
  settled.jobs = options.jobs;
  settled.corpusFolders = options.corpusFolders;
  settled.dictionary = options.dictionary;
  settled.maxLength = options.maxLength;
  settled.limits = {options.timeoutSeconds.value_or(Limits().timeoutSeconds),
                    options.memoryMegabytes, options.returnsNull};
  settled.failsAllocations = options.failsAllocations;
  settled.waypoints = options.waypoints;
  if (!options.diff.empty())
    settled.diff = INVIVO_TRY(readDiff(options.diff));
  settled.sourceRoot = options.sourceRoot;
  settled.shard = {options.shard, options.shards};
  settled.exchange = options.exchange;
  return settled;
}

Result<CampaignOptions>
settle(const api::Excluding<api::ExportOptions> &options) {
  CampaignOptions settled =
      INVIVO_TRY(settleRun<CampaignOptions>({.points = options.points,
                                             .config = options.config,
                                             .constraints = options.constraints,
                                             .until = options.until,
                                             .maxSteps = options.maxSteps},
                                            options.exclude));
  settled.images = {options.image};
  settled.output = options.output;
  settled.corpusFolders = options.corpusFolders;
  settled.dictionary = options.dictionary;
  return settled;
}

Result<ReplayOptions>
settle(const api::Excluding<api::ReplayOptions> &options) {
  ReplayOptions settled =
      INVIVO_TRY(settleRun<ReplayOptions>(options, options.exclude));
  settled.image = options.image;
  settled.inputs = options.inputs;
  settled.timeoutSeconds = options.timeoutSeconds;
  return settled;
}

Result<RegressionOptions>
settle(const api::Excluding<api::CheckOptions> &options) {
  ReplayOptions replay = INVIVO_TRY(
      settleRun<ReplayOptions>({.code = options.code,
                                .config = options.config,
                                .timeoutSeconds = options.timeoutSeconds,
                                .findsLeaks = options.findsLeaks},
                               options.exclude));
  replay.timeoutSeconds = options.timeoutSeconds;
  // Each input has its own plan.
  replay.config.clear();
  return RegressionOptions{options.folder, pathsOf(options.images),
                           options.runsCorpus, std::move(replay)};
}

} // namespace invivo::engine
