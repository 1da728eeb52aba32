// Stands in for AddressSanitizer's runtime towards libFuzzer, which then saves
// the input, prints its statistics and exits just as for any other target.
#pragma once

#include "tools/target/sanitizer_report.h"
#include "tools/target/settings.h"

namespace invivo::target {

/// Once the snapshot is loaded: -rss_limit_mb is not to count what that took.
void discountMemorySoFar();

/// On standard error, even if -close_fd_mask has moved that.
void show(std::string_view text);

/// Within the test of an input, for a finding that has its crash. It only
/// returns for a leak, which libFuzzer asks about after one more test of the
/// same input.
void reportAndEnd(const Finding &finding, const Crash &crash,
                  const Settings &settings);

/// At the start of every test: whether it is that one, which need not run.
bool repeatsLeak();

} // namespace invivo::target
