// Runs single inputs, each in a fresh process.
#pragma once

#include "tools/libinvivo/new_code.h"
#include "tools/libinvivo/until.h"

#include <functional>

namespace invivo {

struct ReplayOptions {
  Path image;
  /// Newer builds, whose code runs in place of the image's.
  std::vector<Path> code;
  /// With none, the first captured call runs unchanged.
  std::vector<std::string> inputs;
  /// Needed for an input that has no stored plan, if there are several points.
  std::vector<std::string> points;
  /// For an input that has no stored plan.
  std::vector<std::string> constraints;
  Config config;
  Exclusions excluded;
  /// Unless given: the stored plan's, "exit" for the captured call, or "auto".
  UntilOptions until;
  std::optional<double> timeoutSeconds;
  /// Also for an input whose plan does not ask for it.
  bool checksUndefined = false;
  bool findsLeaks = true;
  Acceptances accepted;
  Notify onNote;
  /// Polled; ends the replay with an error.
  std::function<bool()> isCancelled;
};

struct ReplayResult {
  /// Empty for the captured call.
  std::string input;
  std::string point;
  /// How the call ended, where there is no finding.
  std::string ending;
  /// It needed what the snapshot lacks, so it may yet have one.
  bool isUnfinished = false;
  std::optional<worker::Finding> finding;
  /// As a shell gives it, where the execution came to the host's end.
  std::optional<int> hostStatus;

  /// For the captured call, if it went on: what it wrote after the capture.
  bool hasWritings = false;
  std::string output;
  std::string errors;
  /// By absolute path, with all their content.
  std::map<std::string, std::string> files;
  std::vector<worker::RefusedCall> refusedCalls;

  /// The configuration's reason, if the finding is accepted.
  std::string acceptance;
  /// What was run, for a debugger to run again.
  worker::Request request;
};

/// An input runs under the plan stored with it, on that plan's snapshot. For an
/// input with no plan, or one from another image, each of the point's snapshots
/// is tried until one has a fault that is not doubtful.
Result<std::vector<ReplayResult>> replay(const ReplayOptions &options);

} // namespace invivo
