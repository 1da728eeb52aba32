// What each command does with its arguments. All return the exit status.
#pragma once

#include "tools/commands/console/console.h"

namespace invivo::console {

inline const Switch jsonSwitch = {"--json", "Print the result as JSON"};
inline constexpr const char *statuses =
    "Exits with 0 for no finding, 1 for findings, and 2 if it could not do the "
    "job.";
/// The default budget of `invivo run` and `invivo lsp`.
inline constexpr double usualSeconds = 60;

/// For a job that only has to be printed. The status is 1 if its result has
/// findings.
int runAndPrint(const char *operation, const Invocation &given);

int capture(const Invocation &given);
int fuzz(const Invocation &given);
int captureAndFuzz(const Invocation &given);
int replay(const Invocation &given);
int check(const Invocation &given);

} // namespace invivo::console
