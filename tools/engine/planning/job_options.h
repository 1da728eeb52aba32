#pragma once

#include "tools/model/finding.h"
#include "tools/model/formats/config_file.h"
#include "tools/model/formats/diff_file.h"
#include "tools/model/progress.h"

namespace invivo {

/// The options, what their files hold, and the client to report to.
struct JobOptions : Options {
  Config pointConfigs;
  Acceptances accepted;
  /// The options that the configuration sets, for any command.
  Json configured = Json::object();
  /// The content of `diff`.
  std::optional<Diff> change;
  /// The same for `capture`.
  std::shared_ptr<JobOptions> captureJob;

  /// These are called on any thread, but never two at once.
  Notify onNote = [](const std::string &) {};
  std::function<void(const Progress &)> onProgress = [](const Progress &) {};
  std::function<void(const SavedFinding &)> onFinding =
      [](const SavedFinding &) {};
  std::function<bool()> isCancelled = [] { return false; };
};

/// Checks the given options, and fills in the rest from their configuration.
Result<JobOptions> readJobOptions(Command command, Json given);

} // namespace invivo
