#include "tools/engine/operations.h"

#include "capture/collector/function_names.h"
#include "tools/engine/answers.h"
#include "tools/engine/settings.h"
#include "tools/libinvivo/campaign/earlier_findings.h"
#include "tools/libinvivo/campaign/omissions.h"
#include "tools/libinvivo/client/trees.h"
#include "tools/libinvivo/debugger/gdb.h"
#include "tools/libinvivo/merge.h"
#include "tools/libinvivo/summary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace invivo::engine {
namespace {

using wire::Tree;

Notify notesTo(Client &client) {
  return [&](const std::string &text) { client.note(text); };
}

Result<FileDescriptor> openStream(const std::string &path, int flags) {
  FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file)
    return fileError(flags == O_RDONLY ? "read" : "write", path, errno);
  return file;
}

/// `wasTerminated`: we were told to end. Ctrl-C is only meant for the host.
Result<api::Capture> captureHost(const api::CaptureOptions &given,
                                 CaptureOptions options, Client &client,
                                 bool &wasTerminated,
                                 std::vector<std::string> &failures) {
  std::map<int, int> &streams = options.descriptors = client.streams;
  const int terminal =
      streams.contains(STDERR_FILENO) ? streams[STDERR_FILENO] : -1;
  FileDescriptor input;
  FileDescriptor output;
  if (!given.inputFile.empty()) {
    input = INVIVO_TRY(openStream(given.inputFile, O_RDONLY));
    streams[STDIN_FILENO] = input.get();
  }
  if (!given.outputFile.empty()) {
    output =
        INVIVO_TRY(openStream(given.outputFile, O_WRONLY | O_CREAT | O_TRUNC));
    streams[STDOUT_FILENO] = streams[STDERR_FILENO] = output.get();
  } else if (given.divertsOutput && terminal >= 0) {
    streams[STDOUT_FILENO] = terminal;
  }
  // A terminal sends its Ctrl-C to the host as well.
  options.pendingSignal = [&]() -> std::optional<int> {
    const int signal = client.takeSignal();
    if (signal == 0)
      return std::nullopt;
    wasTerminated |= signal != SIGINT;
    return signal == SIGINT && tcgetpgrp(terminal) == getpgrp() ? 0 : signal;
  };
  const CaptureResult result = INVIVO_TRY(capture(options));
  // The host can have it, and end, before we hear of it.
  client.forget(SIGINT);
  failures = result.failures;
  for (const std::string &failure : failures)
    client.note(failure + " under the capture");
  for (const std::string &warning : result.warnings)
    client.note("warning: " + warning);
  return present(result, options.image);
}

Result<api::Capture>
captureOnly(const api::Excluding<api::CaptureOptions> &options,
            Client &client) {
  Acceptances accepted;
  bool wasTerminated = false;
  std::vector<std::string> failures;
  return captureHost(options, INVIVO_TRY(settle(options, accepted)), client,
                     wasTerminated, failures);
}

Result<OutputFolder> captureFirst(const api::CaptureOptions &given,
                                  CampaignOptions &campaign, Client &client) {
  CaptureOptions options =
      INVIVO_TRY(settle({given, campaign.excluded}, campaign.accepted));
  // Before the host runs, and before its image replaces one that is in use.
  INVIVO_TRY(checkCampaign(campaign));
  OutputFolder output = INVIVO_TRY(OutputFolder::open(campaign.output));
  options.image = campaign.output / "image.ivi";
  campaign.images = {options.image};
  // As a configuration, since a point that was not reached is no mistake.
  if (campaign.config.empty())
    campaign.config = choosePoints(options.config, options.points);
  campaign.capturedNames = options.points;
  options.onNoPoint = [&](const std::vector<Entrance> &entrances) {
    campaign::summarizeLackOfPoints(output, entrances);
  };
  const auto kept = INVIVO_TRY(campaign::keepImageOfFindings(output));
  bool wasTerminated = false;
  const auto result =
      captureHost(given, options, client, wasTerminated, campaign.hostFailures);
  if (kept)
    INVIVO_TRY(campaign::dropImageUnlessNeeded(output, *kept));
  const api::Capture captured = INVIVO_TRY(Result(result));
  client.send(wire::event("captured", wire::toTree(captured)));
  if (wasTerminated)
    return fail("interrupted before anything was executed");
  return output;
}

Result<api::Results> fuzz(const api::Excluding<api::CampaignOptions> &given,
                          Client &client) {
  CampaignOptions options = INVIVO_TRY(settle(given));
  std::optional<OutputFolder> output;
  if (given.capture)
    output = INVIVO_TRY(captureFirst(*given.capture, options, client));
  Summary summary = INVIVO_TRY(runCampaign(
      options,
      {.onProgress =
           [&](const Progress &progress) {
             client.send(wire::event("progress", wire::toTree(progress)));
           },
       .onFinding =
           [&](const SavedFinding &finding) {
             client.send(wire::event(
                 "finding", wire::toTree(present(finding, options.output))));
           },
       .onNote = notesTo(client),
       .isCancelled = [&] { return client.hasCancelled(); }},
      output ? &*output : nullptr));
  return present(
      INVIVO_TRY(reports::readResults(options.output, std::move(summary))),
      options.output, options.code);
}

Result<api::Image> openImage(const api::ImageOptions &options, Client &client) {
  Image image = INVIVO_TRY(Image::open(options.image));
  INVIVO_TRY(takeNewCode({&image, 1}, pathsOf(options.code), notesTo(client)));
  return present(INVIVO_TRY(inspect(image)));
}

Result<api::Ranking> rank(const api::ImageOptions &options,
                          Client & /*client*/) {
  return present(INVIVO_TRY(rankPoints(options.image)));
}

void connect(ReplayOptions &options, Client &client) {
  options.onNote = notesTo(client);
  options.isCancelled = [&] { return client.hasCancelled(); };
}

Result<std::vector<ReplayResult>>
runInputs(const api::Excluding<api::ReplayOptions> &given, Client &client) {
  ReplayOptions options = INVIVO_TRY(settle(given));
  connect(options, client);
  if (given.data.empty())
    return replay(options);
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  for (std::size_t i = 0; i < given.data.size(); ++i)
    INVIVO_TRY(writeFile(
        options.inputs.emplace_back(scratch.path() / fmt::format("data-{}", i)),
        given.data[i], Readers::Owner, Flush::No));
  std::vector<ReplayResult> results = INVIVO_TRY(replay(options));
  for (std::size_t i = 0; i < given.data.size(); ++i)
    results[given.inputs.size() + i].input = fmt::format("data[{}]", i);
  return results;
}

Result<api::Replays>
replayAll(const api::Excluding<api::ReplayOptions> &options, Client &client) {
  return present(INVIVO_TRY(runInputs(options, client)));
}

Result<api::Done> findDebugger(const api::Done & /*none*/,
                               Client & /*client*/) {
  INVIVO_TRY(checkGdb());
  return {};
}

Result<api::Done> debug(const api::Excluding<api::ReplayOptions> &options,
                        Client &client) {
  INVIVO_TRY(checkGdb());
  const ReplayResult result = INVIVO_TRY(runInputs(options, client)).front();
  if (!result.finding)
    return fail("gdb is not started, as there is no fault to stop at");
  INVIVO_TRY(debugInGdb(result, client.streams));
  return {};
}

Result<api::Check> check(const api::Excluding<api::CheckOptions> &given,
                         Client &client) {
  RegressionOptions options = INVIVO_TRY(settle(given));
  connect(options.replay, client);
  const Regression regression = INVIVO_TRY(checkRegression(options));
  return present(regression, regression.code);
}

Result<api::Results> merge(const api::MergeOptions &options, Client &client) {
  Summary summary = INVIVO_TRY(mergeFolders(
      {pathsOf(options.folders), options.output, pathsOf(options.images),
       notesTo(client), [&] { return client.hasCancelled(); }}));
  return present(
      INVIVO_TRY(reports::readResults(options.output, std::move(summary))),
      options.output, {});
}

Result<api::Export> exportAll(const api::Excluding<api::ExportOptions> &options,
                              Client &client) {
  return present(
      INVIVO_TRY(exportTargets(INVIVO_TRY(settle(options)), notesTo(client),
                               [&] { return client.hasCancelled(); })));
}

Result<api::Results> readFolder(const api::FolderOptions &options,
                                Client & /*client*/) {
  api::Results results = present(
      INVIVO_TRY(reports::readResults(options.folder)), options.folder, {});
  results.json = INVIVO_TRY(
      readFile(Path(options.folder) / "summary.json", largestSummary));
  return results;
}

Result<api::Reports> report(const api::FolderOptions &options,
                            Client & /*client*/) {
  return present(INVIVO_TRY(writeReports(options.folder, options.sourceRoot)));
}

using Operation = std::function<Result<Tree>(const Tree &, Client &)>;

template <class Answer, class Options>
Operation onTrees(Result<Answer> (*function)(const Options &, Client &),
                  const char *required = nullptr) {
  return [=](const Tree &options, Client &client) -> Result<Tree> {
    if (required && options.is_object() && !options.contains(required))
      return fail("'{}' is missing; give its path", required);
    return wire::toTree(
        INVIVO_TRY(function(wire::fromTree<Options>(options), client)));
  };
}

} // namespace

Result<Tree> perform(const std::string &operation, const Tree &options,
                     Client &client) {
  const std::map<std::string, Operation> operations = {
      {"capture", onTrees(captureOnly)},
      {"open_image", onTrees(openImage, "image")},
      {"rank_points", onTrees(rank, "image")},
      {"replay", onTrees(replayAll, "image")},
      {"fuzz", onTrees(fuzz)},
      {"check", onTrees(check, "folder")},
      {"merge", onTrees(merge)},
      {"export_libfuzzer", onTrees(exportAll, "image")},
      {"read_results", onTrees(readFolder, "folder")},
      {"write_reports", onTrees(report, "folder")},
      {"debug", onTrees(debug, "image")},
      {"find_debugger", onTrees(findDebugger)}};
  if (const auto found = operations.find(operation); found != operations.end())
    return found->second(options, client);
  std::vector<std::string> names;
  names.reserve(operations.size());
  for (const auto &[name, function] : operations)
    names.push_back(name);
  return fail("there is no operation '{}'; choose from: {}", operation,
              joined(names));
}

} // namespace invivo::engine
