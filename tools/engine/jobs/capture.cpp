// Runs a host under the collector.
#include "capture/collector/code/function_names.h"
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/jobs/jobs.h"
#include "tools/engine/jobs/library_host.h"
#include "typesys/support/installation.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace invivo {

namespace {
Result<FileDescriptor> openStream(const Path &path, int flags) {
  FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file)
    return fileError(flags == O_RDONLY ? "read" : "write", path, errno);
  return file;
}

Result<CaptureResult>
runHost(const JobOptions &job, HostLink link,
        const std::function<void(const std::vector<Entrance> &)> &onNoPoint) {
  if (job.command.empty() == job.libraries.empty())
    return fail(
        "{}",
        job.command.empty()
            ? "the command is empty; give the program to run after --, or a "
              "library with --library"
            : "--library takes the place of a program; give only one of them");
  if (!job.libraries.empty() &&
      !(job.points.empty() && job.pointConfigs.empty()))
    return fail("--library has no calls to capture at a point; choose "
                "functions with --synthesize");
  if (!job.libraries.empty() && !job.client.empty())
    return fail("--client needs a server to talk to; give its command after "
                "--, in place of --library");
  Texts command = job.command;
  std::optional<TemporaryFolder> scratch;
  if (command.empty())
    command = {INVIVO_TRY(buildLibraryHost(
        job.libraries,
        scratch.emplace(INVIVO_TRY(TemporaryFolder::create())).path()))};
  std::map<int, int> &streams = link.streams;
  const int terminal =
      streams.contains(STDERR_FILENO) ? streams[STDERR_FILENO] : -1;
  FileDescriptor input;
  FileDescriptor output;
  if (!job.inputFile.empty()) {
    input = INVIVO_TRY(openStream(job.inputFile, O_RDONLY));
    streams[STDIN_FILENO] = input.get();
  }
  if (!job.outputFile.empty()) {
    output =
        INVIVO_TRY(openStream(job.outputFile, O_WRONLY | O_CREAT | O_TRUNC));
    streams[STDOUT_FILENO] = streams[STDERR_FILENO] = output.get();
  } else if (job.divertsOutput && terminal >= 0) {
    streams[STDOUT_FILENO] = terminal;
  }
  const auto pendingSignal = [&]() -> std::optional<int> {
    const int signal = link.takeSignal();
    if (signal == 0)
      return std::nullopt;
    // A terminal sends its Ctrl-C to the host as well.
    return signal == SIGINT && tcgetpgrp(terminal) == getpgrp() ? 0 : signal;
  };
  const Path image = job.image.empty() ? "invivo.ivi" : job.image;
  CaptureResult result = INVIVO_TRY(
      capture({command, job.points, job.pointConfigs, job.exclude, job.calls,
               job.imageMegabytes, job.fileMegabytes, image,
               runtimeLibraryPath(), job.workingFolder, job.environment,
               job.isPortable, streams, pendingSignal, onNoPoint, job.client}));
  for (const std::string &failure : result.failures)
    job.onNote(failure + " under the capture");
  for (const std::string &warning : result.warnings)
    job.onNote("warning: " + warning);
  link.onCaptured(result, image);
  return result;
}

} // namespace

Result<CaptureResult> captureHost(const JobOptions &options,
                                  const HostLink &link) {
  return runHost(options, link, nullptr);
}

Result<AfterCapture> captureForCampaign(JobOptions capture,
                                        JobOptions &campaign,
                                        const HostLink &link) {
  // Check and lock first: the host may run long, and its image must not replace
  // one that is in use.
  INVIVO_TRY(checkCampaign(campaign));
  OutputFolder output = INVIVO_TRY(OutputFolder::open(campaign.output));
  capture.image = campaign.output / "image.ivi";
  for (const std::string &pattern : campaign.exclude)
    if (std::ranges::count(capture.exclude, pattern) == 0)
      capture.exclude.push_back(pattern);
  campaign.images = {capture.image};
  // The names become configuration entries, since those need not all have been
  // reached.
  if (campaign.pointConfigs.empty())
    campaign.pointConfigs = choosePoints(capture.pointConfigs, capture.points);

  // Ctrl-C is only meant for the host, but any other signal ends the job too.
  bool wasTerminated = false;
  HostLink watched = link;
  watched.takeSignal = [&] {
    const int signal = link.takeSignal();
    wasTerminated |= signal != 0 && signal != SIGINT;
    return signal;
  };
  const auto kept = INVIVO_TRY(campaign::keepImageOfFindings(output));
  auto result = runHost(
      capture, watched,
      std::bind_front(campaign::summarizeLackOfPoints, std::cref(output)));
  if (kept)
    INVIVO_TRY(campaign::dropImageUnlessNeeded(output, *kept));
  Texts failures = INVIVO_TRY(std::move(result)).failures;
  if (wasTerminated)
    return fail("interrupted before anything was executed");
  return AfterCapture{std::move(output), std::move(failures)};
}

} // namespace invivo
