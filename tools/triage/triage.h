#pragma once

#include "tools/triage/judge/weighing.h"

namespace invivo::worker {

/// For the finding of the last execution: runs the judge's experiments, and
/// fills in its crash. False if it does not happen again. `nearest` is another
/// input that may have the same fault.
bool completeFinding(Session &session, Reproducer &reproducer, Finding &finding,
                     MaybeInput input, MaybeInput nearest = {});

/// Adds, as aliases, the IDs of the other ways in which the finding's bug
/// shows.
void addKin(Session &session, Reproducer &reproducer, std::string_view input,
            Finding &finding);

/// Adds the input's arguments, and how those of `nearest` differ from the
/// captured ones.
void describeArguments(Session &session, std::string_view input,
                       MaybeInput nearest, FaultyCall &call);

PromoteTask::Answer promote(Session &session, const PromoteTask &task);
MinimiseTask::Answer minimise(Session &session, const MinimiseTask &task,
                              const Status &status);

} // namespace invivo::worker
