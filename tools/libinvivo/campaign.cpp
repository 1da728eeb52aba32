#include "tools/libinvivo/campaign.h"

#include "tools/libinvivo/campaign/omissions.h"
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/dictionary.h"
#include "tools/libinvivo/new_code.h"
#include "tools/libinvivo/reports.h"
#include "tools/libinvivo/waypoints/choice.h"

#include <unistd.h>

#include <random>

namespace invivo {
namespace {

Result<> checkCorpusFolder(const std::string &folder) {
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error))
    return fail("the corpus '{}' is not a folder; give a folder with one input "
                "in each file",
                folder);
  if (access(folder.c_str(), R_OK | X_OK) != 0)
    return fileError("read the corpus", folder, errno);
  for (const Path &file : worker::listInputs(folder)) {
    if (access(file.c_str(), R_OK) != 0)
      return fileError("read the input", file, errno);
    if (file_size(file, error) > worker::maxInputSize)
      return fail("'{}' is larger than the limit of {} MB; take it out of the "
                  "corpus",
                  file.string(), worker::maxInputSize / megabyte);
  }
  return {};
}

void noteIdleAcceptances(campaign::State &state) {
  std::set<std::string> ids;
  for (const SavedFinding &finding : summarize(state).accepted)
    ids.insert({finding.id, finding.formerId});
  // Another shard may have them.
  if (state.options.shard.count == 1)
    for (const std::string &warning :
         findIdleAcceptances(state.options.accepted, ids))
      state.note(warning);
}

} // namespace

Result<> checkCampaign(const CampaignOptions &options) {
  for (const std::string &folder : options.corpusFolders)
    INVIVO_TRY(checkCorpusFolder(folder));
  for (const std::string &text : options.constraints)
    INVIVO_TRY(parseConstraint(text));
  if (!options.dictionary.empty())
    INVIVO_TRY(readDictionary(options.dictionary));
  INVIVO_TRY(parseDomains(options.waypoints, options.diff.has_value()));
  if (!options.exchange.empty())
    INVIVO_TRY(createFolders(options.exchange).and_then([&] {
      return checkWritable(options.exchange / "any");
    }));
  return checkSourceRoot(options.sourceRoot);
}

Result<Summary> runCampaign(const CampaignOptions &options,
                            const CampaignObserver &observer,
                            const OutputFolder *output) {
  std::vector<std::string> warnings;
  const std::vector<Image> images = INVIVO_TRY(
      openToRun(options.images, options.code, options.excluded,
                [&](const std::string &text) { warnings.push_back(text); }));
  INVIVO_TRY(checkCampaign(options));
  campaign::State state{options, observer, images};
  for (const std::string &text : warnings)
    state.note(text);
  state.summary.seed = options.seed.value_or(std::random_device()());
  state.summary.shard = options.shard;
  state.summary.hostFailures = options.hostFailures;
  state.summary.hasSeveralImages = images.size() > 1;
  INVIVO_TRY(choosePoints(state));
  std::optional<OutputFolder> ownOutput;
  state.output =
      output
          ? output
          : &ownOutput.emplace(INVIVO_TRY(OutputFolder::open(options.output)));
  const TemporaryFolder scratch = INVIVO_TRY(state.output->createScratch());
  state.scratch = scratch.path();
  INVIVO_TRY(resume(state));
  takeTurns(state);
  if (state.failure)
    return tl::unexpected(*state.failure);
  if (state.summary.executions == 0 && state.summary.findings.empty())
    return state.nothingExecuted();
  noteOtherSources(state);
  noteIdleAcceptances(state);
  INVIVO_TRY(saveState(state));
  INVIVO_TRY(writeReports(state.output->path()));
  Summary summary = summarize(state);
  if (summary.findings.empty() && !observer.isCancelled())
    INVIVO_TRY(checkNamedPoints(state));
  return summary;
}

} // namespace invivo
