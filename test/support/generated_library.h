// Random signatures, with a call of each and constraints that the call meets.
#pragma once

#include <string>

namespace invivo::test {

struct GeneratedLibrary {
  /// C++. Each function asserts its constraints and, if `isFrozen` is set, that
  /// it got the host's values. Each value has a line that only runs once it has
  /// changed.
  std::string library;
  /// Sets `isFrozen` if it is given an argument.
  std::string host;
  /// Fuzzes every value.
  std::string config;
};

GeneratedLibrary generateLibrary(unsigned seed, unsigned functions);

} // namespace invivo::test
