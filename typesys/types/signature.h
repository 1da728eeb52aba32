// A function's parameters: their source types, where the x86-64 calling
// convention puts them, and what the function's code does with them.
#pragma once

#include "typesys/types/source_notes.h"
#include "typesys/types/types.h"

#include <deque>
#include <memory>

namespace invivo {

/// What a function and its callees do with a parameter. Each is true only where
/// the code shows it.
struct Uses {
  bool isRead = false;
  bool isWritten = false;
  /// Stored, or passed to code that cannot be followed.
  bool escapes = false;
  /// These name the C library's function that it reaches, as a string, as the
  /// path of a file, as a format, and as the destination of a copy.
  std::string asString;
  std::string asPath;
  std::string asFormat;
  std::string asDestination;
  /// If not 0, no access goes beyond this many bytes, whatever they hold.
  std::uint64_t fixedBytes = 0;
  /// The positions of the integers and pointers that limit its accesses.
  std::vector<std::size_t> boundedBy;
  /// For an integer: the bits that constant masks test, and whether it has no
  /// other use.
  std::uint64_t testedBits = 0;
  bool isOnlyTested = false;

  ParameterDeclaration declared;

  bool isOnlyWritten() const {
    return declared.isOnlyWritten || (isWritten && !isRead && !escapes);
  }
};

struct Parameter {
  /// "$N" where the source gives none.
  std::string name;
  const Type *type = nullptr;
  /// Unknown where it is not modelled. A struct in registers can have two.
  Location location;
  Location secondHalf;
  /// The location holds its address, as for a class with a destructor.
  bool isIndirect = false;
  Uses uses;
};

struct Signature {
  /// With `this`, but without the address of a returned struct.
  std::vector<Parameter> parameters;
  const Type *result = nullptr;
  bool isVariadic = false;
  /// Keeps the types alive.
  std::shared_ptr<const std::deque<Type>> types;
};

} // namespace invivo
