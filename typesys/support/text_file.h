// Files that people type.
#pragma once

#include "typesys/support/files.h"

namespace invivo {

/// Without a byte order mark, and as UTF-8 if that mark says UTF-16.
Result<std::string> readText(const Path &path, std::uint64_t limit);

} // namespace invivo
