// The trials for each kind of candidate.
#pragma once

#include "tools/worker/observing/trial.h"

namespace invivo::worker {

/// For a run from main: the files that reach the library, and the command line.
ObserveTask::Answer observeInputs(Trial &trial);
/// Nothing if the program pays no heed to its arguments. Otherwise as
/// Field::words.
std::optional<Texts> findOptions(Trial &trial, const Field &field,
                                 const std::string &captured);

/// Whether other threads take part, or would in another order.
bool dependsOnOrder(Trial &trial, const Field &schedule);

/// For a call: the data that it is given by other ways, the numbers that it
/// checks, and whether it takes its data in pieces.
ObserveTask::Answer observeCall(Trial &trial);

} // namespace invivo::worker
