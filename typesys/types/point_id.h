#pragma once

#include <string>

namespace invivo {

/// Names a function in a way that survives a rebuild.
struct PointId {
  std::string linkageName;
  /// The defining file's name, for a function that is local to it.
  std::string localFile;

  bool operator==(const PointId &) const = default;
};

} // namespace invivo
