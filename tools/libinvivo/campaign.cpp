#include "tools/libinvivo/campaign.h"

#include "capture/image/cpu.h"
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/dictionary.h"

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

} // namespace

Result<> checkCampaign(const CampaignOptions &options) {
  for (const std::string &folder : options.corpusFolders)
    INVIVO_TRY(checkCorpusFolder(folder));
  for (const std::string &text : options.constraints)
    INVIVO_TRY(parseConstraint(text));
  if (!options.dictionary.empty())
    INVIVO_TRY(readDictionary(options.dictionary));
  return {};
}

Result<Summary> runCampaign(const CampaignOptions &options,
                            const CampaignObserver &observer) {
  const Image image = INVIVO_TRY(Image::open(options.image));
  INVIVO_TRY(checkCpu(image));
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  INVIVO_TRY(checkCampaign(options));
  campaign::State state{options, observer, image, scratch.path()};
  state.summary.seed = options.seed.value_or(std::random_device()());
  INVIVO_TRY(prepareJobs(state));
  INVIVO_TRY(takeTurns(state));
  if (state.summary.executions == 0 && state.summary.findings.empty())
    return state.nothingExecuted();
  INVIVO_TRY(state.saveSummary());
  INVIVO_TRY(measureLines(state));
  INVIVO_TRY(state.saveSummary());
  return std::move(state.summary);
}

} // namespace invivo
