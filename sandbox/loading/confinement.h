// The last line of defence. The guest's system calls trap, unless a wild write
// or jump gets round that; then they meet a filter on the whole process.
#pragma once

#include "typesys/support/result.h"

#include <initializer_list>

namespace invivo::sandbox {

/// For good. Afterwards the process can manage its own memory, read files and
/// write to the given descriptors, and nothing else.
Result<> confineProcess(std::initializer_list<int> outputs);

} // namespace invivo::sandbox
