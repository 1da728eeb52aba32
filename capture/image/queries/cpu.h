// A captured process has already chosen its routines by the processor that it
// ran on, so its image only runs where those instructions exist.
#pragma once

#include "capture/image/image.h"

namespace invivo {

/// What a program started from this one, with this environment, may rely on.
CpuRequirements currentCpu();

/// Adds to a program's variables those that make glibc rely on nothing.
void keepToBaseline(std::map<std::string, std::string> &environment);

Result<> checkCpu(const Image &image);

} // namespace invivo
