// A function's parameters: their source types, where the x86-64 calling
// convention puts them, and what the function's code does with them.
#pragma once

#include "typesys/support/result.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace invivo {

struct Location {
  enum class Kind : std::uint8_t { Unknown, Register, Stack };
  Kind kind = Kind::Unknown;
  /// Which integer argument register, or bytes above the return address.
  std::uint32_t index = 0;

  bool operator==(const Location &) const = default;
};

enum class ParameterKind : std::uint8_t {
  NotModelled,
  Integer,
  /// bool, enum or character: an integer that is never a length.
  Choice,
  CharPointer,
  BytePointer,
  VoidPointer,
  OtherPointer,
};

struct Parameter {
  /// "$N" where the source gives none.
  std::string name;
  std::string typeName;
  ParameterKind kind = ParameterKind::NotModelled;
  Location location;
  unsigned bits = 0;
  bool isSigned = false;
  bool isSizeType = false;
  bool pointsToConst = false;

  /// The positions of the integers that limit accesses through this pointer.
  std::vector<std::size_t> boundedBy;
  bool isFormat = false;
  /// Filled by strcpy or the like, so its capacity matters, not its content.
  bool isDestination = false;

  bool isPointer() const { return kind >= ParameterKind::CharPointer; }
  bool isStream() const {
    return typeName == "FILE *" || typeName == "_IO_FILE *";
  }
  bool mayPointToBytes() const {
    return isPointer() && kind != ParameterKind::OtherPointer;
  }
};

struct Signature {
  std::vector<Parameter> parameters;
  bool isVariadic = false;
};

/// Reads the function's signature from unoptimised bitcode with debug info.
Result<Signature> readSignature(std::string_view bitcode,
                                const std::string &linkageName);

} // namespace invivo
