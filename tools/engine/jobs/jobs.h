#pragma once

#include "capture/collector/collector.h"
#include "tools/engine/jobs/campaign/campaign.h"
#include "tools/engine/workers/replayer.h"

namespace invivo {

/// What a captured host gets from the client.
struct HostLink {
  /// As in Subprocess::Options::descriptors.
  std::map<int, int> streams;
  /// The last signal that the client has passed on, or 0. It is taken once.
  std::function<int()> takeSignal;
  std::function<void(const CaptureResult &, const Path &image)> onCaptured;
};

Result<CaptureResult> captureHost(const JobOptions &options,
                                  const HostLink &link);
/// Captures into a campaign's output folder, and makes that the image to fuzz.
Result<AfterCapture> captureForCampaign(JobOptions capture,
                                        JobOptions &campaign,
                                        const HostLink &link);

/// Replays the files, and then the strings of `data`. With neither, the first
/// captured call runs unchanged.
Result<std::vector<Replay>> replayInputs(JobOptions options);

/// Runs all that a campaign's folder holds again, and changes nothing in it.
Result<Regression> checkRegression(const JobOptions &options);

/// Writes a program for each point that behaves as a libFuzzer target, with the
/// plan that a campaign would start from. An error if there is none.
Result<std::vector<ExportedTarget>> exportTargets(const JobOptions &options);

namespace exporting {
/// An image of that snapshot alone, with no bitcode, and without the values
/// that the worker has found unneeded.
std::string excerptOf(const Image &image, std::size_t snapshot,
                      const worker::ExportTask::Answer &secrets);

/// A zip file of the inputs, by their names. The same inputs give the same
/// bytes.
Result<std::string> archiveOf(const std::map<std::string, Path> &inputs,
                              const Path &scratch);
} // namespace exporting

} // namespace invivo
