// The step of capturing, for invivo-capture and invivo run.
#pragma once

#include "tools/commands/options.h"

namespace invivo::console {

/// All but the image. The host's command comes last.
void addCaptureOptions(CLI::App &app, api::CaptureOptions &options);

void sayWhatIsSaved(const api::Capture &capture);

} // namespace invivo::console
