// The step of capturing, for invivo-capture and invivo run.
#pragma once

#include "capture/collector/collector.h"
#include "tools/commands/console.h"

namespace invivo::console {

/// All but the image. The host's command comes last.
void addCaptureOptions(CLI::App &app, CaptureOptions &options,
                       Acceptances *accepted = nullptr);

struct CaptureOutcome {
  /// Nothing if it failed, which has been said.
  std::optional<int> hostStatus;
  /// We were told to end. Ctrl-C is only meant for the host.
  bool wasTerminated = false;
};

CaptureOutcome captureHost(CaptureOptions options);

} // namespace invivo::console
