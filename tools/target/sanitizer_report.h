// A report in the words that the parsers of sanitizers' reports look for.
#pragma once

#include "tools/model/finding.h"

namespace invivo::target {

struct SanitizerReport {
  /// The lines before the first stack.
  std::string heading;
  /// That stack, and all that follows it.
  std::string body;
  std::string summary;
  /// What the program wrote before it aborted.
  std::string lastWords;
};

SanitizerReport sanitizerReport(const Finding &finding, const Crash &crash);

} // namespace invivo::target
