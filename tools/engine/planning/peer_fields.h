// The fields that a snapshot's peers and threads give it.
#pragma once

#include "tools/engine/planning/targets.h"

namespace invivo {

/// For a run from main: its dialogue, if any peer that is not trusted has sent
/// something. It is a guess where the process only talks to itself.
CapturedFields proposeDialogue(const Target &target, bool isTest);

/// Empty for a process that never has a second thread.
CapturedFields proposeSchedule(const Target &target);

} // namespace invivo
