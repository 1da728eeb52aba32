// A function by which data enters the library, and is not mutated.
#pragma once

#include <cstdint>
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

  /// How the data comes. Images do not store it.
  enum class Way : std::uint8_t { Other, Stream, Callback, Reading, Number };
  Way way = Way::Other;
};

} // namespace invivo
