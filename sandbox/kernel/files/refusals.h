// To learn whether a crash depends on a refusal, the execution is run again
// with that call granted.
#pragma once

#include "sandbox/kernel/files/nodes.h"

namespace invivo::sandbox {

/// Of the call that is being served.
bool isGranted(std::string_view path = {});

/// Stands in for a file that the image lacks. Its content is unknown, so
/// reading is refused.
Node &makeStandInFile();

} // namespace invivo::sandbox
