#include "tools/engine/jobs/campaign/campaign.h"

#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/new_code/new_code.h"
#include "tools/engine/planning/domain_choice.h"
#include "tools/engine/reports/reports.h"
#include "typesys/inputs/dictionary.h"

#include <unistd.h>

#include <random>
#include <sys/resource.h>

namespace invivo {
namespace {

Result<> checkCorpusFolder(const Path &folder) {
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error))
    return fail("the corpus '{}' is not a folder; give a folder with one input "
                "in each file",
                folder.string());
  if (access(folder.c_str(), R_OK | X_OK) != 0)
    return fileError("read the corpus", folder, errno);
  for (const Path &file : listFiles(folder)) {
    if (access(file.c_str(), R_OK) != 0)
      return fileError("read the input", file, errno);
    if (file_size(file, error) > maxInputSize)
      return fail("'{}' is larger than the limit of {} MB; take it out of the "
                  "corpus",
                  file.string(), maxInputSize / megabyte);
  }
  return {};
}

void noteIdleAcceptances(campaign::State &state) {
  std::set<std::string> ids;
  for (const SavedFinding &finding : summarize(state).accepted)
    ids.merge(finding.ownIds());
  // With shards, an accepted ID may match another shard's finding.
  if (state.options.shards == 1)
    for (const std::string &warning :
         findIdleAcceptances(state.options.accepted, ids))
      state.note(warning);
}

} // namespace

Result<> checkCampaign(const JobOptions &options) {
  if (!options.synthesizes && !options.synthesized.empty())
    return fail("--no-synthesize excludes --synthesize; leave one out");
  for (const Path &folder : options.corpusFolders)
    INVIVO_TRY(checkCorpusFolder(folder));
  for (const std::string &text : options.constraints)
    INVIVO_TRY(parseConstraint(text));
  if (!options.dictionary.empty())
    INVIVO_TRY(readDictionary(options.dictionary));
  INVIVO_TRY(parseDomains(options.waypoints, options.change.has_value()));
  if (!options.exchange.empty())
    INVIVO_TRY(createFolders(options.exchange).and_then([&] {
      return checkWritable(options.exchange / "any");
    }));
  return checkSourceRoot(options.sourceRoot);
}

namespace {

/// Each of the --jobs holds several descriptors. The host has ended by now, so
/// it never sees this.
void allowManyDescriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void noteDataLimit(campaign::State &state) {
  constexpr std::uint64_t workersOwn = 512;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  const std::uint64_t needed = state.options.memoryMegabytes + workersOwn;
  if (limit.rlim_cur / megabyte < needed)
    state.note(
        fmt::format("warning: ulimit -d allows {} MB, so an execution that "
                    "needs more is dropped, "
                    "and is no finding; allow {} MB, or give a lower --memory",
                    limit.rlim_cur / megabyte, needed));
}

} // namespace

Result<Summary> runCampaign(const JobOptions &options,
                            const AfterCapture *captured) {
  std::vector<std::string> warnings;
  const std::vector<Image> images = INVIVO_TRY(
      openToRun(options.images, options.code, options.exclude,
                [&](const std::string &text) { warnings.push_back(text); }));
  INVIVO_TRY(checkCampaign(options));
  campaign::State state{options, images};
  for (const std::string &text : warnings)
    state.note(text);
  allowManyDescriptors();
  noteDataLimit(state);
  state.summary.seed = options.seed.value_or(std::random_device()());
  state.summary.shard = {options.shard, options.shards};
  state.summary.hostFailures = captured ? captured->hostFailures : Texts();
  state.summary.hasSeveralImages = images.size() > 1;
  state.output = captured ? &captured->output : nullptr;
  chooseRequests(state);
  INVIVO_TRY(choosePoints(state));
  std::optional<OutputFolder> ownOutput;
  if (!captured)
    state.output =
        &ownOutput.emplace(INVIVO_TRY(OutputFolder::open(options.output)));
  const TemporaryFolder scratch = INVIVO_TRY(state.output->createScratch());
  state.scratch = scratch.path();
  INVIVO_TRY(resume(state));
  runSlices(state);
  if (state.failure)
    return tl::unexpected(*state.failure);
  if (state.summary.executions == 0 && state.summary.findings.empty()) {
    explainLackOfExecutions(state);
    return state.nothingExecuted();
  }
  noteOtherSources(state);
  noteProjectSamples(state);
  noteIdleAcceptances(state);
  INVIVO_TRY(saveState(state));
  INVIVO_TRY(writeReports(state.output->path()));
  Summary summary = summarize(state);
  if (summary.findings.empty() && !options.isCancelled())
    INVIVO_TRY(checkNamedPoints(state));
  return summary;
}

} // namespace invivo
