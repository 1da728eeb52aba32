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

/// Reports a finding from within libFuzzer's test of an input. It only returns
/// for a leak, which libFuzzer asks about after testing the same input once
/// more.
void reportAndEnd(const Finding &finding, const Crash &crash,
                  const Settings &settings);

/// Call it at the start of every test. True for libFuzzer's repeat of a leaking
/// input, which need not run.
bool repeatsLeak();

} // namespace invivo::target
