// The names that go with a FileTable's slots and addresses. Part of that
// table's format, and versioned with it.
#pragma once

#include "capture/image/records.h"

namespace invivo {

struct Manifest {
  std::string sourcePath;
  std::vector<DefinedFunction> functions;
  /// With no addresses yet.
  std::vector<Binding> rows;
};

INVIVO_FIELDS(Manifest, v.sourcePath, v.functions, v.rows)

} // namespace invivo
