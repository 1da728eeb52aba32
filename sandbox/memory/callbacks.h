// Our stand-ins for the callbacks that a synthesized call takes.
#pragma once

#include "typesys/synthesis/sequence.h"

namespace invivo::sandbox {

/// Before an execution.
void resetCallbacks();
/// A function of any type that gives those answers. Once there are too many, it
/// returns zero.
Address makeCallback(const synthesis::Answers &answers);

} // namespace invivo::sandbox
