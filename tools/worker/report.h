// The report of a finding.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// What is known of a finding beside its last execution.
struct Context {
  /// With none, it is the captured call's.
  std::optional<std::string_view> input;
  std::optional<std::string_view> nearest;
  std::vector<std::string> remarks;
};

/// For the last execution, in which any block at fault was watched.
std::string writeReport(Session &session, const Finding &finding,
                        const Context &context);

/// Lines that give the input's arguments, and how those of the nearest one
/// differ from the captured call's.
std::vector<std::string> describeCall(const Request &request,
                                      const Context &context);

} // namespace invivo::worker
