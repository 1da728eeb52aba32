// Reads a finding's report back. Only the report has its stacks, and every
// release has stored one.
#pragma once

#include "tools/worker/protocol.h"

namespace invivo {

struct ReportedStack {
  /// The line before it; empty for the fault's own.
  std::string title;
  /// With the functions as they are shown.
  std::vector<StackFrame> frames;
};

std::vector<ReportedStack> stacksIn(const std::string &report);

/// As far as its name and its report.txt tell.
worker::Finding readStoredFinding(const Path &folder);

} // namespace invivo
