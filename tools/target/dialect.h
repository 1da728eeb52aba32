// A report in the words that the parsers of sanitizers' reports look for.
#pragma once

#include "tools/worker/session.h"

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

/// For a finding that has its report, of the last execution.
SanitizerReport translate(worker::Session &session,
                          const worker::Finding &finding);

} // namespace invivo::target
