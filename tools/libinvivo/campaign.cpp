#include "tools/libinvivo/campaign.h"

#include "capture/image/cpu.h"
#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/dictionary.h"
#include "tools/libinvivo/worker_process.h"

#include <unistd.h>

#include <random>

namespace invivo {
namespace {

using worker::Reply;
using worker::Request;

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

std::uint64_t mergeLines(worker::Lines &into, const worker::Lines &added) {
  for (const auto &[file, lines] : added)
    into[file].insert(lines.begin(), lines.end());
  std::uint64_t count = 0;
  for (const auto &[file, lines] : into)
    count += lines.size();
  return count;
}

Result<> measureLines(campaign::State &state) {
  worker::LineCoverage lines;
  for (const campaign::Job &job : state.jobs) {
    if (!job.isUsable)
      continue;
    Request request = requestFor(state.image, job.target, state.scratch);
    request.task = Request::Task::MeasureLines;
    request.corpusFolders = job.corpusFolders;
    // Not the earlier findings, which may hang.
    request.corpusFolders.erase(request.corpusFolders.begin() + 1);
    const auto onTick = [&](worker::Status &status, std::uint64_t) {
      state.showProgress(Progress::Phase::MeasuringLines, request.plan, status,
                         0);
      return Result<>();
    };
    const Reply reply = INVIVO_TRY(runWorker(request, {onTick}));
    if (reply.kind == Reply::Kind::Unsuitable)
      state.note(
          fmt::format("did not count the lines of a snapshot of '{}': {}",
                      request.plan.function, reply.message));
    state.summary.lines = {mergeLines(lines.total, reply.coverage.total),
                           mergeLines(lines.captured, reply.coverage.captured),
                           mergeLines(lines.fuzzed, reply.coverage.fuzzed)};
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
