// A program that only loads libraries, for those that come with no host.
#pragma once

#include "tools/model/options/options.h"

namespace invivo {

/// Builds it in the folder, and returns its path.
Result<Path> buildLibraryHost(const Paths &libraries, const Path &folder);

} // namespace invivo
