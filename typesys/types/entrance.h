// A function by which data enters the library, and is not mutated.
#pragma once

#include <string>

namespace invivo {

struct Entrance {
  std::string linkageName;
  /// The source file that defines it.
  std::string file;
  std::string reason;
  std::string remedy;
  /// Otherwise it is only worth naming if unreached code lies behind it.
  bool isCertain = false;
};

} // namespace invivo
