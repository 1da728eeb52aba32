// Runs a host under the capture runtime, and writes the image.
#pragma once

#include "capture/image/project.h"
#include "typesys/constraints/config.h"
#include "typesys/support/files.h"

#include <functional>
#include <vector>

namespace invivo {

struct CaptureOptions {
  std::vector<std::string> command;
  /// With neither, points are discovered. With both, `points` chooses.
  std::vector<std::string> points;
  Config config;
  Exclusions excluded;
  /// Unless given, 3, and more where calls differ.
  std::optional<unsigned> callsPerPoint;
  std::uint64_t imageMegabytes = 200;
  /// On the content of all saved files together.
  std::uint64_t fileMegabytes = 256;
  Path image;
  Path runtimeLibrary;
  /// The host's, where it is not ours.
  Path workingFolder;
  std::map<std::string, std::string> environment;
  /// The C library keeps to baseline instructions.
  bool isPortable = false;
  /// The host's descriptor, and ours that it becomes a copy of.
  std::map<int, int> descriptors;
  /// Polled while the host runs. Nothing until the capture is told to end, and
  /// then once the signal to pass on to the host, or 0 if it has had it.
  std::function<std::optional<int>()> pendingSignal;
  /// Told where data entered, if the capture fails for lack of a point.
  std::function<void(const std::vector<Entrance> &)> onNoPoint;
  /// For a shell, once the host listens. The host is stopped after it.
  std::string client;
};

/// Overloads count as one.
struct CapturedPoint {
  std::string function;
  unsigned snapshots = 0;
  /// The arguments of further calls.
  std::size_t seeds = 0;
};

struct CaptureResult {
  /// As a shell would give it.
  int hostStatus = 0;
  std::vector<CapturedPoint> points;
  std::uint64_t imageSize = 0;
  /// A sentence for each process that died or failed.
  std::vector<std::string> failures;
  /// Points that were missed although others were not, and the like.
  std::vector<std::string> warnings;
};

/// An error if no point was reached, or the runtime has made a process fail;
/// then nothing is written.
Result<CaptureResult> capture(const CaptureOptions &options);

} // namespace invivo
