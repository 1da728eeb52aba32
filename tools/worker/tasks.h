// The things that a worker can be asked to do.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

void send(const Reply &reply);
/// Sends the last reply and ends the process.
[[noreturn]] void finish(const Reply &reply);

/// Its reply has a finding if going on shows an error of the real run.
Reply survey(Session &session);
[[noreturn]] void fuzz(Session &session, Status &status);
Reply replay(Session &session);
Reply measureLines(Session &session, Status &status);

/// The fault, if the captured bytes only cause one once they are moved to
/// allocations of the sizes that we guessed.
std::optional<Finding> faultOfWrongGuess(Session &session);

inline constexpr const char *wrongGuess =
    "the captured call itself only fails once its arguments have the sizes "
    "that invivo guessed, so that guess may be wrong";

} // namespace invivo::worker
